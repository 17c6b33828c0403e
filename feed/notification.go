package feed

// NotificationLife is how far back notifications go.
const NotificationLife = 90 * Day

// NotificationType says what somebody did. Postgres holds the names of those that are grouped.
type NotificationType string

// The types. The first three make one notification for each subject and UTC day.
const (
	LikeNotification    NotificationType = "like"
	RepostNotification  NotificationType = "repost"
	FollowNotification  NotificationType = "follow"
	ReplyNotification   NotificationType = "reply"
	QuoteNotification   NotificationType = "quote"
	MentionNotification NotificationType = "mention"
)
