openapi: 3.0.3
info:
  title: twinfeed
  version: "1"
  license: {name: Apache-2.0}
  description: |
    Facts need a token with the scope `twinfeed:backend`, and `/api/admin` one with `twinfeed:admin`. Any other token is a viewer's.
    Routes that list no token as an option are open to guests when the server allows guests.

    In a `PUT`, a field left out keeps its value, `null` resets it, and an unknown field is refused. A body may be 4 MiB.
    A client must therefore leave out the fields that it does not mean to change, and not send them as `null`.
    A query parameter that a route does not list is a 400 whose `field` names it; `/healthz` and `/readyz` ignore theirs.
    Every `GET` also answers `HEAD`, except those of Following, For You and declared feeds, and the stream.
    Ids may be sent as JSON numbers, and times also with a space, without a zone, as a date, or in Unix seconds or milliseconds.
security: [{bearer: []}]
tags: [{name: Reading}, {name: Events}, {name: Facts}, {name: Operating}]
paths:
  /api/feed/following:
    get:
      tags: [Reading]
      operationId: following
      summary: Posts and reposts of followed users and the viewer's own, newest first
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/Order"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/for-you:
    get:
      tags: [Reading]
      operationId: forYou
      summary: Recommended posts that the viewer has not seen
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Interests"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/hot:
    get:
      tags: [Reading]
      operationId: hot
      summary: What people engage with now
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/latest:
    get:
      tags: [Reading]
      operationId: latest
      summary: The newest posts; with a filter, the timeline of a profile, tag or community
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Author"
        - $ref: "#/components/parameters/PostKind"
        - $ref: "#/components/parameters/Pinned"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/following/refresh:
    post:
      tags: [Reading]
      operationId: refreshFollowing
      summary: A first page with newer posts
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/Order"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Refresh"}}}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/following/status:
    get:
      tags: [Reading]
      operationId: statusOfFollowing
      summary: The active version, and how many items are new
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/FeedVersion"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/for-you/refresh:
    post:
      tags: [Reading]
      operationId: refreshForYou
      summary: A first page with newer posts
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Interests"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Refresh"}}}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/for-you/status:
    get:
      tags: [Reading]
      operationId: statusOfForYou
      summary: The active version, and how many items are new
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/FeedVersion"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/following/marker:
    get:
      tags: [Reading]
      operationId: marker
      summary: Where the viewer stopped reading
      parameters: [{$ref: "#/components/parameters/Viewer"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Marker"}}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      tags: [Reading]
      operationId: setMarker
      summary: Set the marker to an item, or clear it with null
      parameters: [{$ref: "#/components/parameters/Viewer"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Marker"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/stream:
    get:
      tags: [Reading]
      operationId: stream
      summary: Live hints as server-sent events
      description: >-
        FeedVersionChanged carries {scene, feedVersion} and NewPosts carries {newCount}, counted above a Following version.
        NewNotifications carries {unreadCount}, whenever that has changed since the stream opened.
        A stream that names a feedVersion counts from it for as long as it is open, whatever other devices do.
        A comment comes every 15 seconds. The stream ends when its token expires. A viewer may have 16 open on a gateway.
      parameters: [{$ref: "#/components/parameters/Viewer"}, {$ref: "#/components/parameters/FeedVersion"}]
      responses:
        "200": {description: The stream., content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/cards:
    get:
      tags: [Reading]
      operationId: cards
      summary: Those of the posts that the viewer may access, for deep links
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - {name: id, in: query, schema: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Id"}}}
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Cards"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/history:
    get:
      tags: [Reading]
      operationId: history
      summary: What the viewer viewed or played, latest first
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/list:
    get:
      tags: [Reading]
      operationId: listFeed
      summary: A list's members, tags and communities, as Following would show them
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - {name: id, in: query, required: true, schema: {$ref: "#/components/schemas/Id"}}
        - $ref: "#/components/parameters/Owner"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/likes:
    get:
      tags: [Reading]
      operationId: likes
      summary: What the viewer liked, latest first
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/collects:
    get:
      tags: [Reading]
      operationId: collects
      summary: What the viewer collected, latest first
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/{name}:
    parameters: [{$ref: "#/components/parameters/FeedName"}]
    get:
      tags: [Reading]
      operationId: declaredFeed
      summary: A feed that operators declared in the config
      description: It has the routes, parameters and callers of its scene, but for the filters that it fixes.
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Interests"
        - $ref: "#/components/parameters/Author"
        - $ref: "#/components/parameters/PostKind"
        - $ref: "#/components/parameters/Pinned"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/Order"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/{name}/refresh:
    parameters: [{$ref: "#/components/parameters/FeedName"}]
    post:
      tags: [Reading]
      operationId: refreshDeclaredFeed
      summary: A first page with newer posts
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Interests"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/Order"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Refresh"}}}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/{name}/status:
    parameters: [{$ref: "#/components/parameters/FeedName"}]
    get:
      tags: [Reading]
      operationId: statusOfDeclaredFeed
      summary: The active version, and how many items are new
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/FeedVersion"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/feed/{name}/marker:
    parameters: [{$ref: "#/components/parameters/FeedName"}]
    get:
      tags: [Reading]
      operationId: markerOfDeclaredFeed
      summary: Where the viewer stopped reading a feed that was declared on Following
      parameters:
        - $ref: "#/components/parameters/Viewer"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Marker"}}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      tags: [Reading]
      operationId: setMarkerOfDeclaredFeed
      summary: Set the marker to an item, or clear it with null
      parameters:
        - $ref: "#/components/parameters/Viewer"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Marker"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
  /api/rank:
    post:
      tags: [Reading]
      operationId: rank
      summary: Cards with a score for posts that the caller chose, best for the viewer first
      description: It leaves out what the rules common to all feeds hide, and stores nothing.
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/RankRequest"}}}}
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Cards"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}/similar:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: similar
      summary: More like this, by audience, topics and embedding
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/suggestions/people:
    get:
      tags: [Reading]
      operationId: suggestedPeople
      summary: People to follow, each with a reason
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/PeoplePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/trending/tags:
    get:
      tags: [Reading]
      operationId: trendingTags
      summary: Up to 20 tags that more people use now than usually
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Language"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/TrendingTags"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}/replies:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: replies
      summary: Direct replies
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Channel"
        - {name: order, in: query, description: It counts on a first page; the cursor keeps it., schema: {type: string, enum: [oldest, newest, top], default: oldest}}
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}/thread:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: thread
      summary: The posts above one, the first first, and then itself
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}/quotes:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: quotes
      summary: Posts that quote one, newest first
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Channel"
      responses:
        "200": {$ref: "#/components/responses/Page"}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}/likers:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: likers
      summary: Who liked a post, latest first
      description: By default only for the viewer's own; anything else is 403. The config's `people.showLikers` opens it.
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/PeoplePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}/reposters:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: reposters
      summary: Who reposted a post, latest first
      description: By default only for the viewer's own; anything else is 403. The config's `people.showLikers` opens it.
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/PeoplePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/people/{id}:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: person
      summary: A profile's head
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/people/{id}/followers:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: followers
      summary: Who follows a person, latest first
      description: By default only for the viewer's own; anything else is 403. The config's `people.showFollows` opens it.
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/PeoplePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/people/{id}/following:
    parameters: [{$ref: "#/components/parameters/AboutInPath"}]
    get:
      tags: [Reading]
      operationId: followed
      summary: Whom a person follows, latest first
      description: By default only for the viewer's own; anything else is 403. The config's `people.showFollows` opens it.
      security: [{bearer: []}, {}]
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/PeoplePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/notifications:
    get:
      tags: [Reading]
      operationId: notifications
      summary: What others did to the viewer and their posts in the last 90 days, newest first
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/NotificationsPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/notifications/marker:
    get:
      tags: [Reading]
      operationId: notificationMarker
      summary: The time up to which notifications are read
      parameters:
        - $ref: "#/components/parameters/Viewer"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/NotificationMarker"}}}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      tags: [Reading]
      operationId: setNotificationMarker
      summary: Mark all up to a time as read; the marker never moves back
      parameters:
        - $ref: "#/components/parameters/Viewer"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NotificationMarker"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
  /api/events:
    post:
      tags: [Events]
      operationId: reportEvents
      summary: Report what viewers did; each event is accepted or rejected alone
      security: [{bearer: []}, {}]
      parameters: [{$ref: "#/components/parameters/Viewer"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [events], properties: {events: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Event"}}}}}}}
      responses:
        "200": {$ref: "#/components/responses/Outcomes"}
        default: {$ref: "#/components/responses/Problem"}
  /api/client-reports:
    post:
      tags: [Events]
      operationId: reportRefreshes
      summary: Report how an app's refreshes ended, for the metrics
      security: [{bearer: []}, {}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ClientReport"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
  /api/batch:
    post:
      tags: [Facts]
      operationId: batch
      summary: Apply the valid operations in order
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [operations], properties: {operations: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Operation"}}}}}}}
      responses:
        "200": {$ref: "#/components/responses/Outcomes"}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{id}:
    parameters: [{name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putUser
      summary: Create or update a user
      description: After a delete it is 409 USER_DELETED, unless its version is below the delete's.
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/UserWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteUser
      summary: Delete a user
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getUser
      summary: Read a user
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users:
    get:
      tags: [Facts]
      operationId: listUsers
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/User"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/settings:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putSettings
      summary: Create or update a user's settings (also with their own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/SettingsWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteSettings
      summary: Delete a user's settings (also with their own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getSettings
      summary: Read a user's settings (also with their own token)
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts/{id}:
    parameters: [{name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putPost
      summary: Create or update a post
      description: After a delete it is 409 POST_DELETED, unless its version is below the delete's.
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/PostWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deletePost
      summary: Delete a post
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getPost
      summary: Read a post
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Post"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/posts:
    get:
      tags: [Facts]
      operationId: listPosts
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Post"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/follows/{targetId}:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: targetId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putFollow
      summary: Create or update a follow
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/FollowWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteFollow
      summary: Delete a follow
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getFollow
      summary: Read a follow
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Follow"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/follows:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listFollows
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Follow"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/blocks/{targetId}:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: targetId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putBlock
      summary: Create or update a block
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/BlockWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteBlock
      summary: Delete a block
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getBlock
      summary: Read a block
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Block"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/blocks:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listBlocks
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Block"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/mutes/{targetId}:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: targetId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putMute
      summary: Create or update a mute (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/MuteWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteMute
      summary: Delete a mute (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getMute
      summary: Read a mute (also with the user's own token)
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Mute"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/mutes:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listMutes
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Mute"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/muted-words/{word}:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: word, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putMutedWord
      summary: Create or update a muted word (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/MutedWordWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteMutedWord
      summary: Delete a muted word (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getMutedWord
      summary: Read a muted word (also with the user's own token)
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/MutedWord"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/muted-words:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listMutedWords
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/MutedWord"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/followed-tags/{tag}:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: tag, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putFollowedTag
      summary: Create or update a followed tag (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/FollowedTagWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteFollowedTag
      summary: Delete a followed tag (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getFollowedTag
      summary: Read a followed tag (also with the user's own token)
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/FollowedTag"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/followed-tags:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listFollowedTags
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/FollowedTag"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/lists/{id}:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putList
      summary: Create or update a list (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ListWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteList
      summary: Delete a list (also with the user's own token)
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getList
      summary: Read a list (also with the user's own token)
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/List"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/users/{userId}/lists:
    parameters: [{name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listLists
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/List"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/communities/{id}:
    parameters: [{name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putCommunity
      summary: Create or update a community
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CommunityWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteCommunity
      summary: Delete a community
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getCommunity
      summary: Read a community
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Community"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/communities:
    get:
      tags: [Facts]
      operationId: listCommunities
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Community"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/communities/{communityId}/members/{userId}:
    parameters: [{name: communityId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}, {name: userId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Facts]
      operationId: putMember
      summary: Create or update a membership
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/MemberWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Facts]
      operationId: deleteMember
      summary: Delete a membership
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Facts]
      operationId: getMember
      summary: Read a membership
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/communities/{communityId}/members:
    parameters: [{name: communityId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Facts]
      operationId: listMembers
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Member"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/featured/{postId}:
    parameters: [{name: postId, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    put:
      tags: [Operating]
      operationId: putFeatured
      summary: Create or update a featured slot
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/FeaturedWrite"}}}}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Operating]
      operationId: deleteFeatured
      summary: Delete a featured slot
      parameters: [{$ref: "#/components/parameters/WriteVersion"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Operating]
      operationId: getFeatured
      summary: Read a featured slot
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Featured"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/featured:
    get:
      tags: [Operating]
      operationId: listFeatured
      summary: List them in order of id
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Featured"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/jobs/run:
    post:
      tags: [Operating]
      operationId: runJobs
      summary: Do all periodic work and queued commands now, and answer when they are in effect
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/rebuild:
    post:
      tags: [Operating]
      operationId: rebuild
      summary: Build a version and make it active
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Target"}}}}
      responses:
        "200": {description: OK., content: {application/json: {schema: {type: object, required: [feedVersion], properties: {feedVersion: {type: string}}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/explain:
    get:
      tags: [Operating]
      operationId: explain
      summary: Why a post is, or is not, in a viewer's scene
      parameters:
        - $ref: "#/components/parameters/Viewer"
        - {name: scene, in: query, required: true, schema: {$ref: "#/components/schemas/Scene"}}
        - {name: postId, in: query, required: true, description: "In a list of people or of notifications, an item's id.", schema: {$ref: "#/components/schemas/Id"}}
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Author"
        - $ref: "#/components/parameters/PostKind"
        - $ref: "#/components/parameters/Pinned"
        - $ref: "#/components/parameters/About"
        - $ref: "#/components/parameters/Owner"
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/preview:
    post:
      tags: [Operating]
      operationId: previewConfig
      summary: A viewer's first page under a proposed config beside the current one; nothing is stored
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Language"
        - $ref: "#/components/parameters/Tag"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/CommunityFilter"
        - $ref: "#/components/parameters/MediaFilter"
        - $ref: "#/components/parameters/Channel"
        - $ref: "#/components/parameters/Author"
        - $ref: "#/components/parameters/PostKind"
        - $ref: "#/components/parameters/Pinned"
        - $ref: "#/components/parameters/About"
        - $ref: "#/components/parameters/Owner"
      requestBody: {required: true, content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Target"}, {required: [patch], properties: {patch: {type: object, description: A JSON merge patch of the config.}}}]}}}}
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/viewers/{id}:
    parameters: [{name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}]
    get:
      tags: [Operating]
      operationId: viewer
      summary: A viewer's active versions, settings and learned profile
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/ViewerOverview"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/reports:
    get:
      tags: [Operating]
      operationId: reports
      summary: Reported posts, most reported first
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/Report"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/training:
    get:
      tags: [Operating]
      operationId: trainingRuns
      summary: The latest 100 runs of the ranker's training, newest first
      responses:
        "200": {description: OK., content: {application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/TrainingRun"}}}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config:
    get:
      tags: [Operating]
      operationId: config
      summary: Every weight, quota, interval and budget
      responses:
        "200": {$ref: "#/components/responses/Config"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      tags: [Operating]
      operationId: patchConfig
      summary: Apply a JSON merge patch as a new version; null restores a default
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/Note"}]
      requestBody: {required: true, content: {application/merge-patch+json: {schema: {type: object}}, application/json: {schema: {type: object}}}}
      responses:
        "200": {$ref: "#/components/responses/Config"}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/settings:
    get:
      tags: [Operating]
      operationId: configSettings
      summary: Each setting's value, default, range and meaning
      responses:
        "200": {description: OK., content: {application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/ConfigSetting"}}}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/history:
    get:
      tags: [Operating]
      operationId: configHistory
      summary: Who changed what and when, newest first
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Listing"}, {properties: {items: {type: array, items: {$ref: "#/components/schemas/ConfigRevision"}}}}]}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/rollback:
    post:
      tags: [Operating]
      operationId: rollBackConfig
      summary: Make a new version that equals an earlier one
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/Note"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, additionalProperties: false, required: [version], properties: {version: {type: integer, minimum: 0, description: 0 is the defaults.}}}}}}
      responses:
        "200": {$ref: "#/components/responses/Config"}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/experiments:
    get:
      tags: [Operating]
      operationId: experiments
      summary: All experiments, newest first
      responses:
        "200": {description: OK., content: {application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/Experiment"}}}}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/experiments/{name}:
    parameters: [{name: name, in: path, required: true, schema: {$ref: "#/components/schemas/ExperimentName"}}]
    put:
      tags: [Operating]
      operationId: startExperiment
      summary: Start an experiment
      requestBody: {required: true, content: {application/json: {schema: {type: object, additionalProperties: false, required: [variants], properties: {note: {type: string}, endsAt: {$ref: "#/components/schemas/Time"}, variants: {$ref: "#/components/schemas/Variants"}}}}}}
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Experiment"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      tags: [Operating]
      operationId: experiment
      summary: Read an experiment
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Experiment"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      tags: [Operating]
      operationId: stopExperiment
      summary: Stop an experiment; its results stay
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/config/experiments/{name}/results:
    parameters: [{name: name, in: path, required: true, schema: {$ref: "#/components/schemas/ExperimentName"}}]
    get:
      tags: [Operating]
      operationId: experimentResults
      summary: Engagement per impression by variant, with confidence intervals over users
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/ExperimentResults"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/admin/stats:
    get:
      tags: [Operating]
      operationId: stats
      summary: The health and figures of all instances
      parameters: [{name: range, in: query, schema: {type: string, enum: [15m, 1h, 6h, 24h, 7d, 30d], default: 1h}}]
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      tags: [Operating]
      operationId: alive
      summary: The process is alive
      security: []
      responses:
        "200": {description: OK., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      tags: [Operating]
      operationId: ready
      summary: Each store's state; only Postgres can make the process unready
      security: []
      responses:
        "200": {description: Ready., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: Postgres is down., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/openapi.yaml:
    get:
      tags: [Operating]
      operationId: openapi
      summary: This file
      security: []
      responses:
        "200": {description: OK., content: {application/yaml: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
  parameters:
    Viewer: {name: viewer, in: query, description: The user for whom a backend or an operator calls. An operator's read changes nothing for that user., schema: {$ref: "#/components/schemas/Id"}}
    Cursor: {name: cursor, in: query, description: From an earlier page with the same viewer and filters., schema: {type: string}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
    Language: {name: language, in: query, description: "One or more, separated by commas. Replaces the viewer's languages.", schema: {type: string}}
    Tag: {name: tag, in: query, description: "Several mean any of them.", schema: {type: array, maxItems: 20, items: {type: string}}}
    Category: {name: category, in: query, description: "Several mean any of them.", schema: {type: array, maxItems: 20, items: {type: string}}}
    CommunityFilter: {name: community, in: query, description: "Several mean any of them.", schema: {type: array, maxItems: 20, items: {$ref: "#/components/schemas/Id"}}}
    MediaFilter: {name: media, in: query, description: "A type of media, or any. Several mean any of them.", schema: {type: array, maxItems: 20, items: {type: string}}}
    Channel: {name: channel, in: query, description: "Without it, a list holds only posts that have no channel. Several mean any of them.", schema: {type: array, maxItems: 20, items: {type: string}}}
    Interests: {name: interests, in: query, description: "For You: tags or categories, repeated or separated by commas, in place of the settings that a guest lacks. It counts on a first page; the cursor keeps it.", schema: {type: array, maxItems: 20, items: {type: string}}}
    PostKind: {name: kind, in: query, description: "With author, a tab of their profile. Several mean any of them.", schema: {type: array, maxItems: 20, items: {type: string, enum: [posts, replies, reposts]}}}
    Pinned: {name: pinned, in: query, description: "With author, their pinned posts.", schema: {type: boolean, enum: [true]}}
    About: {name: id, in: query, description: "The post, person or list that the scene is about.", schema: {$ref: "#/components/schemas/Id"}}
    AboutInPath: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}
    Owner: {name: owner, in: query, description: Whose list it is. The default is the viewer., schema: {$ref: "#/components/schemas/Id"}}
    FeedName: {name: name, in: path, required: true, schema: {$ref: "#/components/schemas/Scene"}}
    Author: {name: author, in: query, schema: {$ref: "#/components/schemas/Id"}}
    From: {name: from, in: query, description: Start at the marker., schema: {type: string, enum: [marker]}}
    Order: {name: order, in: query, description: "With from=marker, rank what came since.", schema: {type: string, enum: [top]}}
    FeedVersion: {name: feedVersion, in: query, description: The version on screen. The default is the active one., schema: {type: string}}
    WriteVersion: {name: version, in: query, schema: {$ref: "#/components/schemas/Version"}}
    IfMatch: {name: If-Match, in: header, description: The ETag of the version that the change is based on., schema: {type: string}}
    Note: {name: note, in: query, description: Why. It is kept in the history., schema: {type: string, maxLength: 1000}}
  responses:
    Config:
      description: The whole config. /api/admin/config/settings describes its members.
      headers: {ETag: {description: The version in quotes., schema: {type: string}}}
      content: {application/json: {schema: {type: object}}}
    Done: {description: Durable and in effect on every gateway.}
    Page: {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}}
    Outcomes: {description: What became of each entry., content: {application/json: {schema: {$ref: "#/components/schemas/Outcomes"}}}}
    Problem:
      description: An error. One that is retryable comes with Retry-After.
      headers: {Retry-After: {schema: {type: integer}}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Id: {type: string, minLength: 1, maxLength: 256, description: 1 to 256 bytes of UTF-8 without control characters.}
    Time: {type: string, format: date-time}
    Version:
      type: integer
      format: int64
      description: >-
        Makes writes end as they would have in version order, however they arrive. Each field keeps the version that last set
        it, and a write sets those of its fields whose version is lower; one without a version sets its fields and leaves their
        versions. Deleting an edge, such as a follow, resets the fields with lower versions. Deleting a post or user wins whatever
        its version. After that, a write with a higher version or with none is a 409, and one with a lower version is accepted and ignored.
    Scene:
      type: string
      description: >-
        following, for-you, hot, latest, list, history, likes, collects, cards, replies, thread, quotes, person, followers, followed,
        likers, reposters, notifications, rank, similar, suggested-people, trending-tags, or the name of a declared feed.
    MutedScene: {type: string, enum: [following, for-you, hot, latest], description: It covers the feeds that are declared on it.}
    Reason: {type: string, enum: [FOLLOWING, INTEREST, SIMILAR, NETWORK, COMMUNITY, TREND, EXPLORATION, LATEST, FEATURED, EXTERNAL, LOCAL, HISTORY, TAG]}
    Labels: {type: array, maxItems: 100, items: {type: string, maxLength: 256}, description: Matched without regard to case or a leading hash sign.}
    Data: {description: "Any JSON of up to 16 KiB and 32 levels, returned untouched."}
    Media: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/MediaItem"}}
    MediaItem:
      type: object
      additionalProperties: false
      properties:
        type: {type: string}
        url: {type: string}
        alt: {type: string}
        previewUrl: {type: string}
        width: {$ref: "#/components/schemas/Count"}
        height: {$ref: "#/components/schemas/Count"}
        durationMs: {$ref: "#/components/schemas/Count"}
    Ids: {type: array, items: {$ref: "#/components/schemas/Id"}}
    Counts:
      type: object
      additionalProperties: false
      properties: {views: {$ref: "#/components/schemas/Count"}, likes: {$ref: "#/components/schemas/Count"}, comments: {$ref: "#/components/schemas/Count"}, collects: {$ref: "#/components/schemas/Count"}, shares: {$ref: "#/components/schemas/Count"}}
    Count: {type: integer, format: int64, minimum: 0}
    Paging:
      type: object
      required: [nextCursor, hasMore, feedVersion, generatedAt, refresh, condition, degraded]
      properties:
        nextCursor: {type: string, nullable: true}
        prevCursor: {type: string, nullable: true, description: On pages from the marker. It leads up through what came since.}
        hasMore: {type: boolean, description: The only sign of the end. A short or empty page is none; a page also ends early rather than pass 8 MiB.}
        feedVersion: {type: string}
        variant: {type: string, description: "experiment:variant, while the viewer is in an experiment."}
        generatedAt: {$ref: "#/components/schemas/Time"}
        refresh:
          type: object
          required: [accepted, reason, newCount]
          properties:
            accepted: {type: boolean}
            reason: {type: string, enum: [NEW_VERSION, REBUILD_QUEUED, NEWER_AVAILABLE, CURRENT_VERSION_FRESH]}
            newCount: {type: integer, minimum: 0, maximum: 100}
        condition: {type: string, enum: [OK, COLD_START, FALLBACK, HIGH_FILTER_RATE, NO_FOLLOWS, NO_POSTS, ALL_SEEN]}
        degraded: {type: array, items: {type: string}, description: "What the page had to do without: redis, mongo, postgres (its writes), model, profile, or a recall source."}
    Page: {allOf: [{$ref: "#/components/schemas/Paging"}, {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/Item"}}}}]}
    PeoplePage: {allOf: [{$ref: "#/components/schemas/Paging"}, {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/Person"}}}}]}
    NotificationsPage: {allOf: [{$ref: "#/components/schemas/Paging"}, {type: object, required: [items, unreadCount], properties: {items: {type: array, items: {$ref: "#/components/schemas/Notification"}}, unreadCount: {type: integer, minimum: 0, maximum: 100}}}]}
    Unavailable: {type: object, additionalProperties: false, required: [unavailable], properties: {unavailable: {type: boolean, enum: [true]}}}
    Thread:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Item"}, {$ref: "#/components/schemas/Unavailable"}]}}
        truncated: {type: boolean, description: Present and true if the answer stopped before 8 MiB.}
    Name: {type: object, required: [id, name], properties: {id: {$ref: "#/components/schemas/Id"}, name: {type: string}}}
    Person:
      type: object
      additionalProperties: false
      required: [id, name, private, counts, viewer]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        avatarUrl: {type: string}
        private: {type: boolean}
        counts: {type: object, required: [followers, following, posts], properties: {followers: {$ref: "#/components/schemas/Count"}, following: {$ref: "#/components/schemas/Count"}, posts: {$ref: "#/components/schemas/Count"}}}
        viewer: {type: object, required: [following, followedBy, muted], properties: {following: {type: boolean}, followedBy: {type: boolean}, muted: {type: boolean}}}
        reason: {description: Why the person is suggested. Only suggestions have it., allOf: [{$ref: "#/components/schemas/Reason"}]}
    RankRequest:
      type: object
      additionalProperties: false
      required: [postIds]
      properties:
        postIds: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/Id"}}
        order: {type: string, enum: [for-you, given], description: "Left out, it is for-you."}
    TrendingTags:
      type: object
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [tag, score, authors, posts]
            properties:
              tag: {type: string}
              score: {type: number, description: How many standard deviations its authors are above the usual number.}
              authors: {$ref: "#/components/schemas/Count"}
              posts: {$ref: "#/components/schemas/Count"}
    Notification:
      type: object
      additionalProperties: false
      required: [id, type, at, actors, actorCount, post, unread]
      properties:
        id: {type: string}
        type: {type: string, enum: [like, repost, follow, reply, quote, mention], description: The first three make one item for each post and UTC day.}
        at: {$ref: "#/components/schemas/Time"}
        actors: {type: array, minItems: 1, maxItems: 3, items: {type: object, required: [id, name], properties: {id: {$ref: "#/components/schemas/Id"}, name: {type: string}, avatarUrl: {type: string}}}}
        actorCount: {type: integer, minimum: 1, description: Above 100 it may include people who are hidden.}
        post: {nullable: true, allOf: [{$ref: "#/components/schemas/Card"}], description: "The viewer's post, or the one that answers, quotes or mentions. Null for a follow."}
        unread: {type: boolean}
    NotificationMarker: {type: object, required: [at], properties: {at: {type: string, format: date-time, nullable: true}}}
    Cards:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        truncated: {type: boolean, description: Present and true if the answer stopped before 8 MiB. Ask again for the ids after its last item.}
    Item:
      type: object
      additionalProperties: false
      required: [id, postId, reason, reasons, repostedBy, viewer, post]
      properties:
        id: {type: string, description: "Stable, and unique in a scroll."}
        postId: {$ref: "#/components/schemas/Id"}
        reason: {$ref: "#/components/schemas/Reason"}
        reasons: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        reasonTag: {type: string, description: The tag behind the reason.}
        score: {type: number, description: Only from /api/rank. Scores compare within one answer.}
        repostedBy: {type: array, items: {$ref: "#/components/schemas/Name"}}
        viewer:
          type: object
          required: [liked, collected, following]
          properties:
            liked: {type: boolean}
            collected: {type: boolean}
            following: {type: boolean, description: Whether the viewer follows the post's author.}
            repostId: {type: string, description: "The viewer's own repost of it, if any."}
        post: {$ref: "#/components/schemas/Card"}
    Card:
      type: object
      additionalProperties: false
      required: [id, author, publishedAt, text, tags, media, counts]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        author: {type: object, required: [id, name], properties: {id: {$ref: "#/components/schemas/Id"}, name: {type: string}, avatarUrl: {type: string}, data: {$ref: "#/components/schemas/Data"}}}
        publishedAt: {$ref: "#/components/schemas/Time"}
        text: {type: string}
        tags: {$ref: "#/components/schemas/Labels"}
        media: {$ref: "#/components/schemas/Media"}
        counts: {$ref: "#/components/schemas/Counts"}
        category: {type: string}
        language: {type: string}
        region: {type: string}
        audience: {type: string, enum: [public, followers, community, self]}
        communityId: {$ref: "#/components/schemas/Id"}
        replyTo: {$ref: "#/components/schemas/Id"}
        quoteOf: {$ref: "#/components/schemas/Id"}
        sensitive: {type: boolean}
        recommendable: {type: boolean}
        data: {$ref: "#/components/schemas/Data"}
        quote:
          oneOf:
            - {$ref: "#/components/schemas/Card"}
            - {$ref: "#/components/schemas/Unavailable"}
        textFormat: {type: string, enum: [plain, html]}
        contentWarning: {type: string}
        mentions: {$ref: "#/components/schemas/Ids"}
        channel: {type: string}
        expiresAt: {$ref: "#/components/schemas/Time"}
        pinned: {type: boolean}
        labels: {$ref: "#/components/schemas/Labels"}
        replyingTo: {$ref: "#/components/schemas/Name"}
    Refresh: {type: object, additionalProperties: false, properties: {feedVersion: {type: string, description: The version on screen.}}}
    Status:
      type: object
      required: [activeVersion, newCount, generatedAt]
      properties: {activeVersion: {type: string}, newCount: {type: integer, minimum: 0, maximum: 100}, generatedAt: {$ref: "#/components/schemas/Time"}}
    Marker: {type: object, required: [itemId], properties: {itemId: {type: string, nullable: true}, keepUnread: {type: boolean, writeOnly: true, description: "Catching up keeps the posts that it had, and leaves out those that were seen."}}}
    Event:
      type: object
      required: [type, postId]
      properties:
        type:
          type: string
          description: The first six are viewing events. Only a backend sends comment and uncomment.
          enum: [impression, view, play, heartbeat, complete, swipeAway, like, unlike, collect, uncollect, share, follow, report, dislike,
                 showMore, showLess, comment, uncomment]
        postId: {$ref: "#/components/schemas/Id"}
        userId: {$ref: "#/components/schemas/Id"}
        id: {type: string, description: A user's repeat of an id counts once.}
        at: {$ref: "#/components/schemas/Time"}
        durationMs: {type: number, minimum: 0}
        progress: {type: number, minimum: 0, maximum: 1}
        textExpanded: {type: boolean}
        commentViewed: {type: boolean}
        authorClicked: {type: boolean}
        scene: {$ref: "#/components/schemas/Scene"}
        feedVersion: {type: string, description: Of the page that held the post. It credits the event to that page's variant.}
        position: {type: integer, minimum: 0}
        device: {type: string, maxLength: 256}
        sessionId: {type: string, maxLength: 256}
    ClientReport:
      type: object
      properties:
        refreshes:
          type: array
          items:
            type: object
            required: [scene, outcome]
            properties: {scene: {$ref: "#/components/schemas/Scene"}, outcome: {type: string, enum: [new, unchanged, failed, superseded]}, spinnerMs: {type: number, minimum: 0}}
    # What is written. A generated client sends a schema's default, which would overwrite what is stored, so there is none here.
    # x-omitempty keeps Go generators from sending null for a field that was not set.
    IdOrNull: {type: string, nullable: true, x-omitempty: true, minLength: 1, maxLength: 256}
    TimeOrNull: {type: string, nullable: true, x-omitempty: true, format: date-time}
    LabelsOrNull: {type: array, nullable: true, x-omitempty: true, maxItems: 100, items: {type: string, maxLength: 256}}
    LanguageOrNull: {type: string, nullable: true, x-omitempty: true, description: "A language tag, such as en or pt-BR. und, zxx and mul count as none."}
    ScenesOrNull: {type: array, nullable: true, x-omitempty: true, items: {$ref: "#/components/schemas/MutedScene"}}
    MediaOrNull: {type: array, nullable: true, x-omitempty: true, maxItems: 100, items: {$ref: "#/components/schemas/MediaItem"}}
    DataOrNull: {nullable: true, x-omitempty: true, description: "Any JSON of up to 16 KiB and 32 levels, returned untouched."}
    AudienceOrNull:
      type: string
      nullable: true
      x-omitempty: true
      enum: [public, followers, community, self, null]
      description: Public unless set, but a reply that names none is no wider than the posts above it.
    CountsOrNull:
      type: object
      nullable: true
      x-omitempty: true
      additionalProperties: false
      properties: {views: {$ref: "#/components/schemas/Count"}, likes: {$ref: "#/components/schemas/Count"}, comments: {$ref: "#/components/schemas/Count"}, collects: {$ref: "#/components/schemas/Count"}, shares: {$ref: "#/components/schemas/Count"}}
    UserWrite:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        name: {type: string, nullable: true, x-omitempty: true, maxLength: 1024}
        avatarUrl: {type: string, nullable: true, x-omitempty: true, maxLength: 8192}
        private: {type: boolean, nullable: true, x-omitempty: true, description: Their posts reach followers only.}
        suspended: {type: boolean, nullable: true, x-omitempty: true}
        withheld: {type: boolean, nullable: true, x-omitempty: true, description: Set by twinfeed sync for a row that is not in force. It acts like the flag above.}
        recommendable: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        data: {$ref: "#/components/schemas/DataOrNull"}
        hiddenLabels: {$ref: "#/components/schemas/LabelsOrNull"}
    SettingsWrite:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        interests: {$ref: "#/components/schemas/LabelsOrNull"}
        languages: {$ref: "#/components/schemas/LabelsOrNull"}
        region: {type: string, nullable: true, x-omitempty: true}
        showSensitive: {type: boolean, nullable: true, x-omitempty: true}
    PostWrite:
      type: object
      additionalProperties: false
      description: >-
        authorId is required at creation; a versioned edit that overtakes the creation is kept until that arrives. authorId,
        publishedAt and replyTo come from the lowest version that names them, and never change. The exception is a draft, a post
        whose audience has been self since its creation: the write that opens it may set publishedAt.
      properties:
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        authorId: {$ref: "#/components/schemas/IdOrNull"}
        publishedAt: {$ref: "#/components/schemas/TimeOrNull"}
        text: {type: string, nullable: true, x-omitempty: true, description: Up to 64 KiB. Its hashtags count as tags.}
        tags: {$ref: "#/components/schemas/LabelsOrNull"}
        category: {type: string, nullable: true, x-omitempty: true}
        language: {$ref: "#/components/schemas/LanguageOrNull"}
        region: {type: string, nullable: true, x-omitempty: true}
        media: {$ref: "#/components/schemas/MediaOrNull"}
        audience: {$ref: "#/components/schemas/AudienceOrNull"}
        communityId: {$ref: "#/components/schemas/IdOrNull"}
        replyTo: {$ref: "#/components/schemas/IdOrNull"}
        repostOf: {$ref: "#/components/schemas/IdOrNull"}
        quoteOf: {$ref: "#/components/schemas/IdOrNull"}
        sensitive: {type: boolean, nullable: true, x-omitempty: true}
        dismissedReports: {type: integer, format: int64, minimum: 0, nullable: true, x-omitempty: true, description: The post is listed as reported only while it has more reports than this.}
        hidden: {type: boolean, nullable: true, x-omitempty: true}
        withheld: {type: boolean, nullable: true, x-omitempty: true, description: Set by twinfeed sync for a row that is not in force. It acts like the flag above.}
        recommendable: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        baseCounts: {$ref: "#/components/schemas/CountsOrNull"}
        data: {$ref: "#/components/schemas/DataOrNull"}
        textFormat: {type: string, nullable: true, x-omitempty: true, enum: [plain, html, null], description: "With html, markup is ignored for tags, mutes and ranking."}
        contentWarning: {type: string, nullable: true, x-omitempty: true, maxLength: 8192}
        mentions: {type: array, nullable: true, x-omitempty: true, maxItems: 50, items: {$ref: "#/components/schemas/Id"}}
        channel: {type: string, nullable: true, x-omitempty: true, description: It then shows only in lists that ask for this channel.}
        expiresAt: {$ref: "#/components/schemas/TimeOrNull"}
        pinned: {type: boolean, nullable: true, x-omitempty: true}
        labels: {$ref: "#/components/schemas/LabelsOrNull"}
        embedding: {type: array, nullable: true, x-omitempty: true, maxItems: 2048, items: {type: number}}
    FollowWrite:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        reposts: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        replies: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        maxPerDay: {type: integer, nullable: true, x-omitempty: true, minimum: 1}
        at: {$ref: "#/components/schemas/TimeOrNull"}
    BlockWrite:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
    MuteWrite:
      type: object
      additionalProperties: false
      description: A user may hold 10,000 mutes.
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        until: {$ref: "#/components/schemas/TimeOrNull"}
        scenes: {$ref: "#/components/schemas/ScenesOrNull"}
    MutedWordWrite:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        word: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        until: {$ref: "#/components/schemas/TimeOrNull"}
        scenes: {$ref: "#/components/schemas/ScenesOrNull"}
    CommunityWrite:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        name: {type: string, nullable: true, x-omitempty: true, maxLength: 1024}
        private: {type: boolean, nullable: true, x-omitempty: true}
        sensitive: {type: boolean, nullable: true, x-omitempty: true}
        labels: {$ref: "#/components/schemas/LabelsOrNull"}
    MemberWrite:
      type: object
      additionalProperties: false
      properties:
        communityId: {$ref: "#/components/schemas/Id"}
        userId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        inFollowing: {type: boolean, nullable: true, x-omitempty: true, description: The community's posts join this member's Following.}
    FollowedTagWrite:
      type: object
      additionalProperties: false
      description: A user may follow 200 tags. The tag is stored without regard to case.
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        tag: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
    ListWrite:
      type: object
      additionalProperties: false
      description: A user may have 100 lists.
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        name: {type: string, nullable: true, x-omitempty: true, maxLength: 1024}
        public: {type: boolean, nullable: true, x-omitempty: true}
        members: {type: array, nullable: true, x-omitempty: true, maxItems: 1000, items: {$ref: "#/components/schemas/Id"}}
        tags: {$ref: "#/components/schemas/LabelsOrNull"}
        communities: {type: array, nullable: true, x-omitempty: true, maxItems: 100, items: {$ref: "#/components/schemas/Id"}}
    FeaturedWrite:
      type: object
      additionalProperties: false
      description: scene and position are required at creation. A scroll takes the first 64 slots that hold at its start.
      properties:
        postId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        scene: {type: string, nullable: true, x-omitempty: true, enum: [for-you, hot, null]}
        position: {type: integer, nullable: true, x-omitempty: true, minimum: 1, maximum: 10000}
        from: {$ref: "#/components/schemas/TimeOrNull"}
        until: {$ref: "#/components/schemas/TimeOrNull"}
    Operation:
      description: A type, the keys of that fact, and its fields or delete. The fields mean what they do in a PUT.
      oneOf:
        - $ref: "#/components/schemas/UserOperation"
        - $ref: "#/components/schemas/SettingsOperation"
        - $ref: "#/components/schemas/PostOperation"
        - $ref: "#/components/schemas/FollowOperation"
        - $ref: "#/components/schemas/BlockOperation"
        - $ref: "#/components/schemas/MuteOperation"
        - $ref: "#/components/schemas/MutedWordOperation"
        - $ref: "#/components/schemas/CommunityOperation"
        - $ref: "#/components/schemas/MemberOperation"
        - $ref: "#/components/schemas/FollowedTagOperation"
        - $ref: "#/components/schemas/ListOperation"
      discriminator:
        propertyName: type
        mapping:
          user: "#/components/schemas/UserOperation"
          settings: "#/components/schemas/SettingsOperation"
          post: "#/components/schemas/PostOperation"
          follow: "#/components/schemas/FollowOperation"
          block: "#/components/schemas/BlockOperation"
          mute: "#/components/schemas/MuteOperation"
          mutedWord: "#/components/schemas/MutedWordOperation"
          community: "#/components/schemas/CommunityOperation"
          member: "#/components/schemas/MemberOperation"
          followedTag: "#/components/schemas/FollowedTagOperation"
          list: "#/components/schemas/ListOperation"
    UserOperation:
      type: object
      additionalProperties: false
      required: [type, id]
      properties:
        type: {type: string, enum: [user]}
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        name: {type: string, nullable: true, x-omitempty: true, maxLength: 1024}
        avatarUrl: {type: string, nullable: true, x-omitempty: true, maxLength: 8192}
        private: {type: boolean, nullable: true, x-omitempty: true, description: Their posts reach followers only.}
        suspended: {type: boolean, nullable: true, x-omitempty: true}
        withheld: {type: boolean, nullable: true, x-omitempty: true, description: Set by twinfeed sync for a row that is not in force. It acts like the flag above.}
        recommendable: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        data: {$ref: "#/components/schemas/DataOrNull"}
        hiddenLabels: {$ref: "#/components/schemas/LabelsOrNull"}
    SettingsOperation:
      type: object
      additionalProperties: false
      required: [type, userId]
      properties:
        type: {type: string, enum: [settings]}
        userId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        interests: {$ref: "#/components/schemas/LabelsOrNull"}
        languages: {$ref: "#/components/schemas/LabelsOrNull"}
        region: {type: string, nullable: true, x-omitempty: true}
        showSensitive: {type: boolean, nullable: true, x-omitempty: true}
    PostOperation:
      type: object
      additionalProperties: false
      required: [type, id]
      properties:
        type: {type: string, enum: [post]}
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        authorId: {$ref: "#/components/schemas/IdOrNull"}
        publishedAt: {$ref: "#/components/schemas/TimeOrNull"}
        text: {type: string, nullable: true, x-omitempty: true, description: Up to 64 KiB. Its hashtags count as tags.}
        tags: {$ref: "#/components/schemas/LabelsOrNull"}
        category: {type: string, nullable: true, x-omitempty: true}
        language: {$ref: "#/components/schemas/LanguageOrNull"}
        region: {type: string, nullable: true, x-omitempty: true}
        media: {$ref: "#/components/schemas/MediaOrNull"}
        audience: {$ref: "#/components/schemas/AudienceOrNull"}
        communityId: {$ref: "#/components/schemas/IdOrNull"}
        replyTo: {$ref: "#/components/schemas/IdOrNull"}
        repostOf: {$ref: "#/components/schemas/IdOrNull"}
        quoteOf: {$ref: "#/components/schemas/IdOrNull"}
        sensitive: {type: boolean, nullable: true, x-omitempty: true}
        dismissedReports: {type: integer, format: int64, minimum: 0, nullable: true, x-omitempty: true, description: The post is listed as reported only while it has more reports than this.}
        hidden: {type: boolean, nullable: true, x-omitempty: true}
        withheld: {type: boolean, nullable: true, x-omitempty: true, description: Set by twinfeed sync for a row that is not in force. It acts like the flag above.}
        recommendable: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        baseCounts: {$ref: "#/components/schemas/CountsOrNull"}
        data: {$ref: "#/components/schemas/DataOrNull"}
        textFormat: {type: string, nullable: true, x-omitempty: true, enum: [plain, html, null], description: "With html, markup is ignored for tags, mutes and ranking."}
        contentWarning: {type: string, nullable: true, x-omitempty: true, maxLength: 8192}
        mentions: {type: array, nullable: true, x-omitempty: true, maxItems: 50, items: {$ref: "#/components/schemas/Id"}}
        channel: {type: string, nullable: true, x-omitempty: true, description: It then shows only in lists that ask for this channel.}
        expiresAt: {$ref: "#/components/schemas/TimeOrNull"}
        pinned: {type: boolean, nullable: true, x-omitempty: true}
        labels: {$ref: "#/components/schemas/LabelsOrNull"}
        embedding: {type: array, nullable: true, x-omitempty: true, maxItems: 2048, items: {type: number}}
    FollowOperation:
      type: object
      additionalProperties: false
      required: [type, userId, targetId]
      properties:
        type: {type: string, enum: [follow]}
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        reposts: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        replies: {type: boolean, nullable: true, x-omitempty: true, description: True unless set.}
        maxPerDay: {type: integer, nullable: true, x-omitempty: true, minimum: 1}
        at: {$ref: "#/components/schemas/TimeOrNull"}
    BlockOperation:
      type: object
      additionalProperties: false
      required: [type, userId, targetId]
      properties:
        type: {type: string, enum: [block]}
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
    MuteOperation:
      type: object
      additionalProperties: false
      required: [type, userId, targetId]
      properties:
        type: {type: string, enum: [mute]}
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        until: {$ref: "#/components/schemas/TimeOrNull"}
        scenes: {$ref: "#/components/schemas/ScenesOrNull"}
    MutedWordOperation:
      type: object
      additionalProperties: false
      required: [type, userId, word]
      properties:
        type: {type: string, enum: [mutedWord]}
        userId: {$ref: "#/components/schemas/Id"}
        word: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        until: {$ref: "#/components/schemas/TimeOrNull"}
        scenes: {$ref: "#/components/schemas/ScenesOrNull"}
    CommunityOperation:
      type: object
      additionalProperties: false
      required: [type, id]
      properties:
        type: {type: string, enum: [community]}
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        name: {type: string, nullable: true, x-omitempty: true, maxLength: 1024}
        private: {type: boolean, nullable: true, x-omitempty: true}
        sensitive: {type: boolean, nullable: true, x-omitempty: true}
        labels: {$ref: "#/components/schemas/LabelsOrNull"}
    MemberOperation:
      type: object
      additionalProperties: false
      required: [type, communityId, userId]
      properties:
        type: {type: string, enum: [member]}
        communityId: {$ref: "#/components/schemas/Id"}
        userId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        inFollowing: {type: boolean, nullable: true, x-omitempty: true, description: The community's posts join this member's Following.}
    FollowedTagOperation:
      type: object
      additionalProperties: false
      required: [type, userId, tag]
      properties:
        type: {type: string, enum: [followedTag]}
        userId: {$ref: "#/components/schemas/Id"}
        tag: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
    ListOperation:
      type: object
      additionalProperties: false
      required: [type, userId, id]
      properties:
        type: {type: string, enum: [list]}
        userId: {$ref: "#/components/schemas/Id"}
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        delete: {type: boolean}
        name: {type: string, nullable: true, x-omitempty: true, maxLength: 1024}
        public: {type: boolean, nullable: true, x-omitempty: true}
        members: {type: array, nullable: true, x-omitempty: true, maxItems: 1000, items: {$ref: "#/components/schemas/Id"}}
        tags: {$ref: "#/components/schemas/LabelsOrNull"}
        communities: {type: array, nullable: true, x-omitempty: true, maxItems: 100, items: {$ref: "#/components/schemas/Id"}}
    Outcomes:
      type: object
      required: [accepted, rejected]
      properties:
        accepted: {type: integer}
        rejected:
          type: array
          items:
            type: object
            required: [index, code, detail]
            properties: {index: {type: integer}, code: {type: string}, detail: {type: string}, field: {type: string}}
    Listing: {type: object, required: [items, nextCursor], properties: {nextCursor: {type: string, nullable: true}}}
    # What is read back.
    User:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        name: {type: string, maxLength: 1024}
        avatarUrl: {type: string, maxLength: 8192}
        private: {type: boolean, description: Their posts reach followers only.}
        suspended: {type: boolean}
        withheld: {type: boolean, description: Set by twinfeed sync for a row that is not in force. It acts like the flag above.}
        recommendable: {type: boolean}
        data: {$ref: "#/components/schemas/Data"}
        hiddenLabels: {$ref: "#/components/schemas/Labels"}
    Settings:
      type: object
      additionalProperties: false
      properties: {userId: {$ref: "#/components/schemas/Id"}, version: {$ref: "#/components/schemas/Version"}, interests: {$ref: "#/components/schemas/Labels"}, languages: {$ref: "#/components/schemas/Labels"}, region: {type: string}, showSensitive: {type: boolean}}
    Post:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        authorId: {$ref: "#/components/schemas/Id"}
        publishedAt: {$ref: "#/components/schemas/Time"}
        text: {type: string, description: Up to 64 KiB. Its hashtags count as tags.}
        tags: {$ref: "#/components/schemas/Labels"}
        category: {type: string}
        language: {type: string}
        region: {type: string}
        media: {$ref: "#/components/schemas/Media"}
        audience: {type: string, enum: [public, followers, community, self]}
        communityId: {$ref: "#/components/schemas/Id"}
        replyTo: {$ref: "#/components/schemas/Id"}
        repostOf: {$ref: "#/components/schemas/Id"}
        quoteOf: {$ref: "#/components/schemas/Id"}
        sensitive: {type: boolean}
        dismissedReports: {type: integer, format: int64, minimum: 0, description: The post is listed as reported only while it has more reports than this.}
        hidden: {type: boolean}
        withheld: {type: boolean, description: Set by twinfeed sync for a row that is not in force. It acts like the flag above.}
        recommendable: {type: boolean}
        baseCounts: {$ref: "#/components/schemas/Counts"}
        data: {$ref: "#/components/schemas/Data"}
        textFormat: {type: string, enum: [plain, html]}
        contentWarning: {type: string}
        mentions: {$ref: "#/components/schemas/Ids"}
        channel: {type: string}
        expiresAt: {$ref: "#/components/schemas/Time"}
        pinned: {type: boolean}
        labels: {$ref: "#/components/schemas/Labels"}
        embedding: {type: array, items: {type: number}}
    Follow:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        targetId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        reposts: {type: boolean}
        replies: {type: boolean}
        maxPerDay: {type: integer, minimum: 1}
        at: {$ref: "#/components/schemas/Time"}
    Block: {type: object, additionalProperties: false, properties: {userId: {$ref: "#/components/schemas/Id"}, targetId: {$ref: "#/components/schemas/Id"}, version: {$ref: "#/components/schemas/Version"}}}
    Mute:
      type: object
      additionalProperties: false
      properties: {userId: {$ref: "#/components/schemas/Id"}, targetId: {$ref: "#/components/schemas/Id"}, version: {$ref: "#/components/schemas/Version"}, until: {$ref: "#/components/schemas/Time"}, scenes: {type: array, items: {$ref: "#/components/schemas/MutedScene"}}}
    MutedWord:
      type: object
      additionalProperties: false
      properties: {userId: {$ref: "#/components/schemas/Id"}, word: {type: string}, version: {$ref: "#/components/schemas/Version"}, until: {$ref: "#/components/schemas/Time"}, scenes: {type: array, items: {$ref: "#/components/schemas/MutedScene"}}}
    Community: {type: object, additionalProperties: false, properties: {id: {$ref: "#/components/schemas/Id"}, version: {$ref: "#/components/schemas/Version"}, name: {type: string}, private: {type: boolean}, sensitive: {type: boolean}, labels: {$ref: "#/components/schemas/Labels"}}}
    Member: {type: object, additionalProperties: false, properties: {communityId: {$ref: "#/components/schemas/Id"}, userId: {$ref: "#/components/schemas/Id"}, version: {$ref: "#/components/schemas/Version"}, inFollowing: {type: boolean}}}
    FollowedTag:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        tag: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
    List:
      type: object
      additionalProperties: false
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        id: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        name: {type: string}
        public: {type: boolean}
        members: {$ref: "#/components/schemas/Ids"}
        tags: {$ref: "#/components/schemas/Labels"}
        communities: {$ref: "#/components/schemas/Ids"}
    Featured:
      type: object
      additionalProperties: false
      properties:
        postId: {$ref: "#/components/schemas/Id"}
        version: {$ref: "#/components/schemas/Version"}
        scene: {type: string, enum: [for-you, hot]}
        position: {type: integer, minimum: 1, maximum: 10000}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
    Target: {type: object, description: The scene is for-you unless given. Hot and Latest need no viewer., properties: {viewer: {$ref: "#/components/schemas/Id"}, scene: {$ref: "#/components/schemas/Scene"}}}
    Explanation:
      type: object
      required: [shown, score, sources]
      properties:
        shown: {type: boolean, description: Whether a full scroll holds the post.}
        rule:
          type: string
          description: >-
            The first visibility rule that leaves it out. The access rules come first: MISSING, DELETED, HIDDEN, SUSPENDED, BLOCKED,
            AUDIENCE, UNKNOWN_AUTHOR, COMMUNITY, THREAD, EXPIRED and RESTRICTED. The viewer's preferences and the scene's own rules follow, such as
            MUTED_WORD or NOT_A_CANDIDATE.
        about: {type: string, description: "The post that the rule holds for, if that is one which this post reposts, quotes or answers."}
        afterRefresh: {type: boolean, description: "In Following, the post is newer than the active version, and has its position only after a refresh."}
        shownAs: {type: string, description: "For a repost, the post whose card stands for it."}
        position: {type: integer, minimum: 1, description: "In a scroll started now, if among the first 1,000."}
        score: {type: number}
        sources: {type: array, items: {$ref: "#/components/schemas/Reason"}}
        feedVersion: {type: string}
        variant: {type: string}
        ranking: {type: object, description: "Each term of the score. In For You also the recall sources, quotas and outcome."}
    Preview:
      type: object
      required: [changes, current, proposed]
      properties: {changes: {type: array, items: {type: object}}, current: {$ref: "#/components/schemas/Page"}, proposed: {$ref: "#/components/schemas/Page"}}
    ViewerOverview:
      type: object
      required: [id, known, deleted, follows, settings, versions, profile]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        known: {type: boolean}
        deleted: {type: boolean}
        variant: {type: string}
        follows: {type: integer}
        blocks: {type: integer}
        mutes: {type: integer}
        communities: {type: integer}
        eventBatches: {type: integer}
        settings: {$ref: "#/components/schemas/Settings"}
        profile: {type: object}
        versions:
          type: array
          items:
            type: object
            properties:
              scene: {$ref: "#/components/schemas/Scene"}
              feedVersion: {type: string}
              generatedAt: {$ref: "#/components/schemas/Time"}
              builds: {type: integer}
              stored: {type: boolean}
              candidates: {type: integer}
              degraded: {type: array, items: {type: string}}
    Report: {type: object, required: [postId, reports], properties: {postId: {$ref: "#/components/schemas/Id"}, reports: {type: integer}}}
    ConfigSetting:
      type: object
      additionalProperties: false
      required: [path, type, value, default, doc, sectionDoc, deploymentWide]
      properties:
        path: {type: string}
        type: {type: string, enum: [integer, number, boolean, string, array, object]}
        value: {}
        default: {}
        min: {type: number}
        max: {type: number}
        doc: {type: string}
        sectionDoc: {type: string}
        deploymentWide: {type: boolean, description: A variant cannot change it.}
    ConfigRevision:
      type: object
      additionalProperties: false
      required: [version, at, actor, note, overrides, changes]
      properties:
        version: {type: integer}
        at: {$ref: "#/components/schemas/Time"}
        actor: {type: string}
        note: {type: string}
        overrides: {type: object, description: All that operators have set.}
        changes: {type: array, items: {type: object, required: [path, from, to], properties: {path: {type: string}, from: {}, to: {}}}}
    ExperimentName: {type: string, pattern: "^[A-Za-z0-9_-]{1,32}$"}
    Variants: {type: array, minItems: 2, maxItems: 10, description: The first is the control., items: {$ref: "#/components/schemas/Variant"}}
    Variant:
      type: object
      additionalProperties: false
      required: [name, share]
      properties:
        name: {$ref: "#/components/schemas/ExperimentName"}
        share: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}
        patch: {type: object, description: A JSON merge patch of the config.}
    Experiment:
      type: object
      additionalProperties: false
      required: [name, note, actor, startedAt, stoppedAt, variants]
      properties:
        name: {$ref: "#/components/schemas/ExperimentName"}
        note: {type: string}
        actor: {type: string}
        startedAt: {$ref: "#/components/schemas/Time"}
        stoppedAt: {type: string, format: date-time, nullable: true}
        endsAt: {$ref: "#/components/schemas/Time"}
        variants: {$ref: "#/components/schemas/Variants"}
    Estimate:
      type: object
      description: A rate per impression with its confidence interval. Null with too few users.
      nullable: true
      additionalProperties: false
      required: [value, low, high]
      properties:
        value: {type: number}
        low: {type: number}
        high: {type: number}
    VariantResult:
      type: object
      additionalProperties: false
      required: [name, share, users, impressions, engagement, views, negative, difference, verdict]
      properties:
        name: {type: string}
        share: {type: number}
        users: {type: integer}
        impressions: {type: integer}
        engagement: {$ref: "#/components/schemas/Estimate"}
        views: {$ref: "#/components/schemas/Estimate"}
        negative: {$ref: "#/components/schemas/Estimate"}
        difference: {$ref: "#/components/schemas/Estimate"}
        verdict: {type: string, enum: [CONTROL, TOO_FEW_USERS, UNDECIDED, BETTER, WORSE]}
    ExperimentResults:
      type: object
      additionalProperties: false
      required: [experiment, confidence, variants, winner, splitPValue, warnings]
      properties:
        experiment: {$ref: "#/components/schemas/Experiment"}
        confidence: {type: number}
        variants: {type: array, items: {$ref: "#/components/schemas/VariantResult"}}
        winner: {type: string, nullable: true}
        splitPValue: {type: number}
        warnings: {type: array, items: {type: string}}
    Stats:
      type: object
      additionalProperties: false
      required: [now, range, stepSeconds, health, summary, points]
      properties:
        now: {$ref: "#/components/schemas/Time"}
        range: {type: string}
        stepSeconds: {type: integer}
        health: {$ref: "#/components/schemas/StatsHealth"}
        summary: {$ref: "#/components/schemas/StatsPoint"}
        points: {type: array, items: {$ref: "#/components/schemas/StatsPoint"}}
    TrainingRun:
      type: object
      required: [at, trials]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        trials:
          type: object
          description: One for each score that had examples, reach (by NDCG) and outcome (by AUC). Weights that are better went live.
          additionalProperties:
            type: object
            required: [examples, heldOut, new, current, better]
            properties: {examples: {type: integer}, heldOut: {type: integer}, new: {type: number}, current: {type: number}, better: {type: boolean}}
    StatsHealth:
      type: object
      additionalProperties: false
      required: [status, problems, stores, instances, backlog, oldestWaitSeconds]
      properties:
        status: {type: string, enum: [ok, degraded]}
        problems: {type: array, items: {type: string}}
        stores: {type: object, additionalProperties: {type: boolean}}
        instances: {type: array, items: {$ref: "#/components/schemas/Instance"}}
        backlog: {type: integer}
        oldestWaitSeconds: {type: number}
        sync:
          type: object
          description: Only for a deployment that runs twinfeed sync.
          additionalProperties: false
          required: [loading, lagSeconds, retainedBytes, refusedRows, problem]
          properties:
            loading: {type: boolean}
            lagSeconds: {type: number}
            retainedBytes: {type: integer, format: int64}
            refusedRows: {type: integer, format: int64}
            problem: {type: string}
    Instance:
      type: object
      additionalProperties: false
      required: [id, host, version, roles, startedAt, seenAt, alive, stores, streams, cacheBytes, memoryBytes]
      properties:
        id: {type: string}
        host: {type: string}
        version: {type: string}
        roles: {type: array, items: {type: string}}
        startedAt: {$ref: "#/components/schemas/Time"}
        seenAt: {$ref: "#/components/schemas/Time"}
        alive: {type: boolean}
        stores: {type: object, additionalProperties: {type: boolean}}
        streams: {type: integer}
        cacheBytes: {type: integer}
        memoryBytes: {type: integer}
    Figure: {type: number, nullable: true, description: Null when there is nothing to compute it from. A rate lies from 0 to 1.}
    StatsPoint:
      type: object
      additionalProperties: false
      required: [at, requestsPerSecond, errorRate, writesPerSecond, eventsPerSecond, cacheHitRate, repeatRate, backlog, oldestWaitSeconds, scenes]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        requestsPerSecond: {type: number}
        errorRate: {$ref: "#/components/schemas/Figure"}
        writesPerSecond: {type: number}
        eventsPerSecond: {type: number}
        cacheHitRate: {$ref: "#/components/schemas/Figure"}
        repeatRate: {$ref: "#/components/schemas/Figure"}
        backlog: {$ref: "#/components/schemas/Figure"}
        oldestWaitSeconds: {$ref: "#/components/schemas/Figure"}
        scenes: {type: object, description: Each scene and "all"., additionalProperties: {$ref: "#/components/schemas/SceneFigures"}}
    SceneFigures:
      type: object
      additionalProperties: false
      required: [pages, pagesPerSecond, emptyRate, fallbackRate, highFilterRate, degradedRate, scannedPerReturned, latencyP50Ms, latencyP99Ms, versionAgeP50Seconds, versionAgeP95Seconds, builds, buildFailures]
      properties:
        pages: {type: number}
        pagesPerSecond: {type: number}
        emptyRate: {$ref: "#/components/schemas/Figure"}
        fallbackRate: {$ref: "#/components/schemas/Figure"}
        highFilterRate: {$ref: "#/components/schemas/Figure"}
        degradedRate: {$ref: "#/components/schemas/Figure"}
        scannedPerReturned: {$ref: "#/components/schemas/Figure"}
        latencyP50Ms: {$ref: "#/components/schemas/Figure"}
        latencyP99Ms: {$ref: "#/components/schemas/Figure"}
        versionAgeP50Seconds: {$ref: "#/components/schemas/Figure"}
        versionAgeP95Seconds: {$ref: "#/components/schemas/Figure"}
        builds: {type: number}
        buildFailures: {type: number}
    Health:
      type: object
      required: [status]
      properties: {status: {type: string}, stores: {type: object, additionalProperties: {type: string, enum: [up, down]}}}
    Problem:
      type: object
      required: [status, code, detail, retryable]
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          type: string
          enum: [INVALID_REQUEST, INVALID_CURSOR, UNAUTHENTICATED, FORBIDDEN, NOT_FOUND, METHOD_NOT_ALLOWED, POST_DELETED, USER_DELETED,
                 CURSOR_EXPIRED, CONFIG_CHANGED, TOO_LARGE, RATE_LIMITED, INTERNAL, OVERLOADED, DEPENDENCY_UNAVAILABLE]
        detail: {type: string}
        retryable: {type: boolean}
        field: {type: string}
        dependency: {type: string, enum: [postgres, mongo, jwks]}
