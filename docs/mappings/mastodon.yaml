# Mastodon 4. The names are those of its db/schema.rb, and the visibilities those of its Status model. See ../sync.md#mastodon.

users:
  table: accounts
  where: suspended_at IS NULL
  fields:
    id: id
    name: coalesce(nullif(display_name, ''), username)
    # `locked` is not `private`: it asks for followers to be approved, and leaves public posts public.
    # A silenced account's posts reach only its followers.
    private: silenced_at IS NOT NULL
    data: json_build_object('username', username, 'domain', domain)

# Requests that are pending are in follow_requests.
follows:
  table: follows
  fields: {userId: account_id, targetId: target_account_id, reposts: show_reblogs, at: created_at}

blocks:
  table: blocks
  fields: {userId: account_id, targetId: target_account_id}

mutes:
  table: mutes
  fields: {userId: account_id, targetId: target_account_id, until: expires_at}

followed-tags:
  table: tag_follows
  fields:
    userId: account_id
    tag: (SELECT name FROM tags WHERE tags.id = tag_id)

posts:
  table: statuses
  where: deleted_at IS NULL
  fields:
    id: id
    authorId: account_id
    publishedAt: created_at
    text: text
    # Other servers send HTML. Your app must sanitise it, as Mastodon does when it shows it.
    textFormat: CASE WHEN local OR uri IS NULL THEN 'plain' ELSE 'html' END
    contentWarning: nullif(spoiler_text, '')
    sensitive: sensitive
    language: nullif(language, '')
    replyTo: in_reply_to_id
    repostOf: reblog_of_id
    # 0 is public, 1 unlisted, 2 private, 3 direct and 4 limited. As public, an unlisted status would be listed in Latest.
    audience: CASE WHEN visibility = 0 THEN 'public' WHEN visibility IN (1, 2) THEN 'followers' ELSE 'self' END
    pinned: EXISTS (SELECT FROM status_pins WHERE status_id = statuses.id)
    tags: (SELECT array_agg(name ORDER BY name) FROM statuses_tags JOIN tags ON tags.id = tag_id WHERE status_id = statuses.id)
    mentions: (SELECT (array_agg(account_id ORDER BY id))[:50] FROM mentions WHERE status_id = statuses.id AND NOT silent)
    # The address of a local file depends on your storage, so add its expression to `url`.
    media: >-
      (SELECT json_agg(json_build_object(
         'type', CASE type WHEN 0 THEN 'image' WHEN 1 THEN 'video' WHEN 2 THEN 'video' WHEN 4 THEN 'audio' END,
         'url', nullif(remote_url, ''), 'alt', left(description, 500)) ORDER BY id)
       FROM media_attachments WHERE status_id = statuses.id)
  watch:
    statuses_tags: status_id
    status_pins: status_id
    mentions: status_id
    media_attachments: status_id

likes:
  table: favourites
  fields: {userId: account_id, postId: status_id, at: created_at}

collects:
  table: bookmarks
  fields: {userId: account_id, postId: status_id, at: created_at}
