package model

// ActionWeights weigh what a viewer did with a post.
type ActionWeights struct {
	View       float64 `json:"view" doc:"A view or play." min:"0" max:"100"`
	Dwell      float64 `json:"dwell" doc:"A minute or more on the post, or all of it played; less counts in proportion." min:"0" max:"100"`
	Curiosity  float64 `json:"curiosity" doc:"Expanding the text, opening the comments or clicking the author." min:"0" max:"100"`
	Complete   float64 `json:"complete" doc:"Finishing." min:"0" max:"100"`
	Like       float64 `json:"like" doc:"A like." min:"0" max:"100"`
	Collect    float64 `json:"collect" doc:"A collect." min:"0" max:"100"`
	Comment    float64 `json:"comment" doc:"A comment or reply." min:"0" max:"100"`
	Share      float64 `json:"share" doc:"A share, repost or quote." min:"0" max:"100"`
	Follow     float64 `json:"follow" doc:"Following the author from the post." min:"0" max:"100"`
	ShowMore   float64 `json:"showMore" doc:"Asking for more." min:"0" max:"100"`
	QuickSwipe float64 `json:"quickSwipe" doc:"Counts against: swiping away within 3 seconds." min:"0" max:"100"`
	Dislike    float64 `json:"dislike" doc:"Counts against: a dislike." min:"0" max:"100"`
	Report     float64 `json:"report" doc:"Counts against: a report." min:"0" max:"100"`
	ShowLess   float64 `json:"showLess" doc:"Counts against: asking for less." min:"0" max:"100"`
}

// TasteConfig says how feedback shapes a pool, whatever the weights are.
type TasteConfig struct {
	HalfLifeDays float64 `json:"halfLifeDays" doc:"The age at which an action counts half in a profile." min:"0.1" max:"3650"`
	ShowLessDays float64 `json:"showLessDays" doc:"How long showLess holds, at full strength." min:"0" max:"365"`
	StreakLikes  int     `json:"streakLikes" doc:"This many likes on one tag, among twice as many latest likes, make a streak." min:"1" max:"50"`
	SessionLikes int     `json:"sessionLikes" doc:"This many likes, finishes or the like on one tag, among twice as many in the last hour, make a session's interest." min:"1" max:"50"`
	SessionShare float64 `json:"sessionShare" doc:"The least share of a pool for a session's interest." min:"0" max:"1"`
	StreakShare  float64 `json:"streakShare" doc:"The least share of a pool for a streak's tag, and for chosen interests before they fade." min:"0" max:"1"`
}
