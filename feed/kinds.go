package feed

import (
	"encoding/json/v2"
	"math"

	"twinfeed/feed/words"
)

// Kinds lists every kind of fact, in the order of an import: what restricts comes before what it restricts.
var Kinds = declare(
	KindUser, KindSettings, KindCommunity, KindBlock, KindMute, KindMutedWord, KindMember, KindFollow, KindFollowedTag, KindList,
	KindPost, KindMarker, KindFeedMarker, KindNotificationMarker, KindFeatured,
)

// WithheldField hides a post or suspends a user on behalf of twinfeed sync, which so leaves a moderator's own flags alone.
const WithheldField = "withheld"

// KindUser is a person's name and standing.
var KindUser = &Kind{
	Name: "user", Plural: "users",
	Keys: []KeyField{keyField("id", NoReferent, "userid uid")},
	Fields: []Field{
		textField("name", maxNameBytes).alias("displayname username fullname"),
		textField("avatarUrl", maxURLBytes).alias("avatar"),
		offField("private"),
		offField("suspended"),
		offField(WithheldField),
		onField("recommendable"),
		listField(labelField("hiddenLabels")),
		dataField("data"),
	},
	Writer: ByBackend, Path: "/api/users/{id}", InBatch: true,
	Cached: OnItsOwn,
	// It restricts the replies to their posts until erasure has passed that on to the posts.
	Outlives: []string{"private"},
}

// KindSettings is what a viewer wants to see.
var KindSettings = &Kind{
	Name: "settings", Plural: "settings",
	Keys: []KeyField{keyField("userId", AUser, "user id")},
	Fields: []Field{
		listField(labelField("interests")).byDefault("[]"),
		listField(languageField("languages")).byDefault("[]").alias("language"),
		labelField("region"),
		offField("showSensitive"),
	},
	Actor:  "userId",
	Writer: ByViewer, Path: "/api/users/{userId}/settings", InBatch: true,
	Cached: WithActor,
}

// KindCommunity is a group that posts may belong to.
var KindCommunity = &Kind{
	Name: "community", Plural: "communities",
	Keys:   []KeyField{keyField("id", NoReferent, "communityid groupid")},
	Fields: []Field{textField("name", maxNameBytes), offField("private"), offField("sensitive"), listField(labelField("labels"))},
	Writer: ByBackend, Path: "/api/communities/{id}", InBatch: true,
	Cached: OnItsOwn,
}

// KindBlock hides two people from each other.
var KindBlock = &Kind{
	Name: "block", Plural: "blocks",
	Keys: []KeyField{
		keyField("userId", AUser, "user blocker blockerid source sourceid"),
		keyField("targetId", AUser, "target targetuserid blocked blockedid blockeduserid"),
	},
	Actor:  "userId",
	Writer: ByBackend, Path: "/api/users/{userId}/blocks/{targetId}", InBatch: true,
	Cached: WithBothUsers,
}

var muteFields = []Field{plannedField("until").alias("expiresat"), listField(choiceField("scenes", Feeds...))}

// KindMute keeps a person out of a viewer's feeds.
var KindMute = &Kind{
	Name: "mute", Plural: "mutes",
	Keys: []KeyField{
		keyField("userId", AUser, "user muter muterid source sourceid"),
		keyField("targetId", AUser, "target targetuserid muted mutedid muteduserid"),
	},
	Fields: muteFields,
	Actor:  "userId",
	Writer: ByViewer, Path: "/api/users/{userId}/mutes/{targetId}", InBatch: true, Limit: MaxMutedPeople,
	Cached: WithActor,
}

// KindMutedWord keeps a word or a phrase out of a viewer's feeds.
var KindMutedWord = &Kind{
	Name: "mutedWord", Plural: "muted-words",
	Keys:   []KeyField{keyField("userId", AUser, "user"), keyField("word", NoReferent, "phrase keyword")},
	Fields: muteFields,
	Actor:  "userId",
	Writer: ByViewer, Path: "/api/users/{userId}/muted-words/{word}", InBatch: true, Limit: MaxMutedWords,
	Cached: WithActor,
	Admit: func(w *Write) error {
		if len(words.Tokenize(w.IDs[1])) == 0 {
			return Invalid("word", "holds no letter, digit or symbol, so it could match nothing")
		}
		return nil
	},
}

// KindMember opens a community to a user.
var KindMember = &Kind{
	Name: "member", Plural: "members",
	Keys:   []KeyField{keyField("communityId", NoReferent, "community groupid"), keyField("userId", AUser, "user member memberid")},
	Fields: []Field{offField("inFollowing")},
	Actor:  "userId",
	Writer: ByBackend, Path: "/api/communities/{communityId}/members/{userId}", InBatch: true,
	Cached: WithActor, OrdersScrolls: true, OnlyWhile: "inFollowing",
}

// KindFollow is a follow that the app has approved.
var KindFollow = &Kind{
	Name: "follow", Plural: "follows",
	Keys: []KeyField{
		keyField("userId", AUser, "user follower followerid source sourceid"),
		keyField("targetId", AUser, "target targetuserid followee followeeid followed followedid following followingid"),
	},
	Fields: []Field{onField("reposts"), onField("replies"), integerField("maxPerDay", 1, math.MaxInt32), timeField("at").alias("followedat")},
	Actor:  "userId",
	Writer: ByBackend, Path: "/api/users/{userId}/follows/{targetId}", InBatch: true,
	Cached: WithActor, OrdersScrolls: true, Dated: "at",
}

// KindFollowedTag brings a tag's posts into a viewer's Following feed.
var KindFollowedTag = &Kind{
	Name: "followedTag", Plural: "followed-tags",
	Keys:   []KeyField{keyField("userId", AUser, "user"), keyField("tag", NoReferent, "hashtag").folded()},
	Actor:  "userId",
	Writer: ByViewer, Path: "/api/users/{userId}/followed-tags/{tag}", InBatch: true, Limit: MaxFollowedTags,
	Cached: WithActor, OrdersScrolls: true,
}

// KindList is a feed that a user puts together from people, tags and communities.
var KindList = &Kind{
	Name: "list", Plural: "lists",
	Keys: []KeyField{keyField("userId", AUser, "user owner ownerid"), keyField("id", NoReferent, "listid")},
	Fields: []Field{
		textField("name", maxNameBytes).alias("title"),
		offField("public"),
		listField(idField("members")).upTo(MaxListMembers).byDefault("[]"),
		listField(labelField("tags")).byDefault("[]"),
		listField(idField("communities")).byDefault("[]"),
	},
	Actor:  "userId",
	Writer: ByViewer, Path: "/api/users/{userId}/lists/{id}", InBatch: true, Limit: MaxLists,
	Cached: OnItsOwn,
}

// KindPost is a post, a reply, a repost or a quote.
var KindPost = &Kind{
	Name: "post", Plural: "posts",
	Keys: []KeyField{keyField("id", NoReferent, "postid itemid")},
	Fields: []Field{
		idField("authorId").alias("author userid"),
		timeField("publishedAt").alias("createdat timestamp date"),
		textField("text", MaxTextBytes).alias("content body"),
		choiceField("textFormat", "plain", HTML),
		textField("contentWarning", maxURLBytes).alias("spoilertext cw"),
		listField(labelField("tags")).alias("hashtags"),
		labelField("category"),
		languageField("language").alias("lang"),
		labelField("region"),
		objectListField("media", maxMedia, textField("type", MaxLabelBytes), textField("url", maxURLBytes), textField("alt", maxURLBytes),
			countField("width"), countField("height"), countField("durationMs"), textField("previewUrl", maxURLBytes)),
		choiceField("audience", Public, Followers, Members, Self).byDefault(`"public"`).alias("visibility"),
		idField("communityId").alias("community groupid"),
		idField("replyTo").alias("replytoid inreplyto inreplytoid"),
		idField("repostOf").alias("repostofid reblogofid"),
		idField("quoteOf").alias("quoteofid"),
		listField(idField("mentions")).upTo(maxMentions),
		labelField("channel"),
		plannedField("expiresAt"),
		offField("pinned"),
		listField(labelField("labels")),
		listField(fractionField("embedding")).upTo(MaxEntries),
		offField("sensitive"),
		offField("hidden"),
		offField(WithheldField),
		countField("dismissedReports"),
		onField("recommendable"),
		objectField("baseCounts", countField("views"), countField("likes"), countField("comments"), countField("collects"), countField("shares")),
		dataField("data"),
	},
	Actor:  "authorId",
	Writer: ByBackend, Path: "/api/posts/{id}", InBatch: true,
	Cached: OnItsOwn, OrdersScrolls: true,
	// Its place in other people's feeds, and all that restricts its replies.
	Outlives: []string{"authorId", "publishedAt", "repostOf", "replyTo", "audience", "communityId", GuardsThreadField},
	Admit:    admitPost,
	Check: func(fields Fields) error {
		if fields["repostOf"] != nil && (fields["replyTo"] != nil || fields["quoteOf"] != nil) {
			return Invalid("repostOf", "a repost cannot also be a reply or a quote")
		}
		return nil
	},
}

func admitPost(w *Write) error {
	// Another versioned write, or the thread's first post, may name the community.
	alone := w.Version == nil && w.Fields["authorId"] != nil && w.Fields["replyTo"] == nil
	if alone && Audience(w.Fields.Text("audience")) == Members && w.Fields["communityId"] == nil {
		return Invalid("communityId", "is required with the audience community")
	}
	for _, reference := range [...]string{"replyTo", "repostOf", "quoteOf"} {
		if w.Fields[reference] != nil && w.Fields.Text(reference) == w.IDs[0] {
			return Invalid(reference, "a post cannot refer to itself")
		}
	}
	return nil
}

// KindFeatured holds a slot of a feed for a post.
var KindFeatured = &Kind{
	Name: "featured", Plural: "featured",
	Keys:   []KeyField{keyField("postId", APost, "")},
	Fields: []Field{choiceField("scene", ForYou, Hot), integerField("position", 1, 10_000), plannedField("from"), plannedField("until")},
	Writer: ByOperator, Path: "/api/admin/featured/{postId}",
	Cached: OnItsOwn,
	Check:  checkFeatured,
}

func checkFeatured(fields Fields) error {
	var slot Featured
	switch err := json.Unmarshal(fields.Encode(), &slot); {
	case err != nil:
		return err
	case slot.Scene == "":
		return Invalid("scene", "is required")
	case slot.Position == 0:
		return Invalid("position", "is required")
	case slot.Until != nil && slot.From != nil && *slot.Until <= *slot.From:
		return Invalid("until", "must lie after from")
	}
	return nil
}
