/** @typedef {'following' | 'for-you' | 'hot' | 'latest'} Scene */
/** @typedef {'OK' | 'COLD_START' | 'FALLBACK' | 'HIGH_FILTER_RATE' | 'NO_FOLLOWS' | 'NO_POSTS' | 'ALL_SEEN'} Condition */

/**
 * @typedef {'FOLLOWING' | 'INTEREST' | 'SIMILAR' | 'NETWORK' | 'COMMUNITY' | 'TREND' | 'EXPLORATION' | 'LATEST'
 *   | 'FEATURED' | 'EXTERNAL' | 'LOCAL' | 'HISTORY'} Reason
 */

/** @typedef {{id: string, name?: string, avatarUrl?: string, data?: unknown}} Author */
/** @typedef {{type?: string, url?: string, alt?: string}} Media */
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
 * @property {'public' | 'followers' | 'self'} [audience]
 * @property {string} [communityId]
 * @property {string} [replyTo]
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
 * @property {{liked: boolean, collected: boolean}} viewer
 * @property {Post} post
 */

/**
 * @typedef {object} Page
 * @property {Item[]} items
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
 * @property {string} [tag]
 * @property {string} [category]
 * @property {string} [community]
 * @property {string} [author]
 * @property {'marker'} [from] Following: open at the viewer's marker.
 * @property {'top'} [order] With `from`: rank what came since the marker.
 * @property {string} [viewer] For a backend or admin token: whose feed to read.
 */

/**
 * @typedef {'impression' | 'view' | 'play' | 'heartbeat' | 'complete' | 'swipeAway' | 'like' | 'unlike' | 'collect'
 *   | 'uncollect' | 'share' | 'follow' | 'report' | 'dislike' | 'showMore' | 'showLess'} EventType
 */

/**
 * @typedef {object} EventContext Where a post was shown.
 * @property {string} postId
 * @property {Scene} [scene]
 * @property {string} [feedVersion]
 * @property {number} [position]
 */

/**
 * @typedef {EventContext & {type: EventType, id?: string, at?: string, durationMs?: number, progress?: number,
 *   textExpanded?: boolean, commentViewed?: boolean, authorClicked?: boolean, device?: string, sessionId?: string}} FeedEvent
 */

/** @typedef {'new' | 'unchanged' | 'failed' | 'superseded'} RefreshOutcome */
/** @typedef {{scene: Scene, outcome: RefreshOutcome, spinnerMs: number}} RefreshReport */

/**
 * @typedef {{type: 'NewPosts', newCount: number} | {type: 'FeedVersionChanged', scene: Scene, feedVersion: string}} Hint
 */

export {};
