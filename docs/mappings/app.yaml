# A small app. Each value is SQL over one row of the table; see ../sync.md.

users:
  table: users
  where: deactivated_at IS NULL       # withheld while it is not true
  fields:
    id: id
    name: display_name
    avatarUrl: avatar_url
    private: is_private

follows:
  table: follows
  where: status = 'accepted'          # a request that is pending opens nothing
  fields:
    userId: follower_id
    targetId: followee_id
    at: created_at

blocks:
  table: blocks
  fields:
    userId: blocker_id
    targetId: blocked_id

posts:
  table: posts
  where: published_at IS NOT NULL AND deleted_at IS NULL
  fields:
    id: id
    authorId: author_id
    publishedAt: published_at
    text: body
    replyTo: parent_id
    # Let ELSE be the most closed, so that a value added later hides posts and does not show them.
    audience: CASE visibility WHEN 'everyone' THEN 'public' WHEN 'friends' THEN 'followers' ELSE 'self' END
    tags: (SELECT array_agg(tag ORDER BY tag) FROM post_tags WHERE post_id = posts.id)
  watch:
    post_tags: post_id

likes:
  table: likes
  fields:
    userId: user_id
    postId: post_id
    at: created_at
