/** @typedef {'following' | 'for-you' | 'hot' | 'latest'} Scene */
/** @typedef {Scene | 'list' | 'likes' | 'collects' | (string & {})} FeedName Also that of a declared feed. */
/** @typedef {'OK' | 'COLD_START' | 'FALLBACK' | 'HIGH_FILTER_RATE' | 'NO_FOLLOWS' | 'NO_POSTS' | 'ALL_SEEN'} Condition */

/**
 * @typedef {'FOLLOWING' | 'INTEREST' | 'SIMILAR' | 'NETWORK' | 'COMMUNITY' | 'TREND' | 'EXPLORATION' | 'LATEST'
 *   | 'FEATURED' | 'EXTERNAL' | 'LOCAL' | 'HISTORY' | 'TAG'} Reason
 */

/** @typedef {{id: string, name?: string, avatarUrl?: string, data?: unknown}} Author */
/**
 * @typedef {{type?: string, url?: string, alt?: string, width?: number, height?: number, durationMs?: number, previewUrl?: string}} Media
 */
/** @typedef {{views: number, likes: number, comments: number, collects: number, shares: number}} Counts */

/**
 * @typedef {object} Post
 * @property {string} id
 * @property {Author} author
 * @property {string} publishedAt
 * @property {string} [text]
 * @property {string[]} tags
 * @property {Media[]} media
 * @property {Counts} counts
 * @property {string} [category]
 * @property {string} [language]
 * @property {string} [region]
 * @property {'public' | 'followers' | 'community' | 'self'} [audience]
 * @property {string} [communityId]
 * @property {string} [replyTo]
 * @property {Author} [replyingTo]
 * @property {'plain' | 'html'} [textFormat]
 * @property {string} [contentWarning]
 * @property {string[]} [mentions]
 * @property {string[]} [labels]
 * @property {string} [channel]
 * @property {string} [expiresAt]
 * @property {boolean} [pinned]
 * @property {boolean} [sensitive]
 * @property {Post | {unavailable: true}} [quote]
 * @property {unknown} [data]
 */

/**
 * @typedef {object} Item
 * @property {string} id Unique in a scroll: use it as the list key.
 * @property {string} postId The post on the card, which is the source for a repost: use it in events.
 * @property {Reason} reason
 * @property {Reason[]} reasons
 * @property {string} [reasonTag]
 * @property {Author[]} repostedBy
 * @property {{liked: boolean, collected: boolean, following: boolean, repostId?: string}} viewer
 * @property {Post} post
 */

/**
 * @typedef {object} Person
 * @property {string} id
 * @property {string} name
 * @property {string} [avatarUrl]
 * @property {boolean} private
 * @property {{followers: number, following: number, posts: number}} counts
 * @property {{following: boolean, followedBy: boolean, muted: boolean}} viewer
 * @property {Reason} [reason] Why they are suggested.
 */

/**
 * @typedef {object} Notification
 * @property {string} id
 * @property {'like' | 'repost' | 'follow' | 'reply' | 'quote' | 'mention'} type
 * @property {string} at
 * @property {Author[]} actors The latest three.
 * @property {number} actorCount
 * @property {Post | null} post
 * @property {boolean} unread
 */

/** @typedef {{tag: string, score: number, authors: number, posts: number}} Trend */

/**
 * @template [T=Item]
 * @typedef {object} Page
 * @property {T[]} items
 * @property {number} [unreadCount]
 * @property {string | null} nextCursor
 * @property {string | null} [prevCursor]
 * @property {boolean} hasMore
 * @property {string} feedVersion
 * @property {string} generatedAt
 * @property {{accepted: boolean, reason: string, newCount: number}} refresh
 * @property {Condition} condition
 * @property {string[]} degraded
 * @property {string} [variant]
 */

/**
 * @typedef {object} FeedQuery
 * @property {number} [limit]
 * @property {string} [language]
 * @property {string | string[]} [tag]
 * @property {string | string[]} [category]
 * @property {string | string[]} [community]
 * @property {string | string[]} [media]
 * @property {string | string[]} [channel]
 * @property {string | string[]} [interests] For You: a guest's.
 * @property {string} [author]
 * @property {'posts' | 'replies' | 'reposts'} [kind] With `author`: a tab of their profile.
 * @property {true} [pinned]
 * @property {string} [id] Which list, in the feed `list`.
 * @property {string} [owner] Whose, if not the viewer's.
 * @property {'marker'} [from] Following: open at the viewer's marker.
 * @property {'top' | 'oldest' | 'newest'} [order] Of replies. With `from`, `top` ranks what came since the marker.
 * @property {string} [viewer] For a backend or admin token: whose feed to read.
 */

/**
 * @typedef {'impression' | 'view' | 'play' | 'heartbeat' | 'complete' | 'swipeAway' | 'like' | 'unlike' | 'collect'
 *   | 'uncollect' | 'share' | 'follow' | 'report' | 'dislike' | 'showMore' | 'showLess'} EventType
 */

/**
 * @typedef {object} EventContext Where a post was shown.
 * @property {string} postId
 * @property {string} [scene]
 * @property {string} [feedVersion]
 * @property {number} [position]
 */

/**
 * @typedef {EventContext & {type: EventType, id?: string, at?: string, durationMs?: number, progress?: number,
 *   textExpanded?: boolean, commentViewed?: boolean, authorClicked?: boolean, device?: string, sessionId?: string}} FeedEvent
 */

/** @typedef {'new' | 'unchanged' | 'failed' | 'superseded'} RefreshOutcome */
/** @typedef {{scene: string, outcome: RefreshOutcome, spinnerMs: number}} RefreshReport */

/**
 * @typedef {{type: 'NewPosts', newCount: number} | {type: 'FeedVersionChanged', scene: Scene, feedVersion: string}
 *   | {type: 'NewNotifications', unreadCount: number}} Hint
 */

export {};
