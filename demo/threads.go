package demo

import (
	"fmt"
	"slices"
)

const (
	threadsPerTopic  = 12
	repliesPerThread = 5
)

// addThreads has the best posts of each topic discussed, so that some replies have replies and mention people.
func (c *Community) addThreads() {
	for _, t := range c.topics {
		for _, first := range c.open[t][:threadsPerTopic] {
			thread := []post{first}
			for i := range repliesPerThread {
				parent := pickPopular(c, thread)
				reply := post{id: fmt.Sprintf("%s-reply-%d", first.id, i+1), author: pick(c, c.fans[t]), at: c.soonAfter(parent.at)}
				fields := record{"id": reply.id, "authorId": reply.author.ID, "publishedAt": reply.at, "replyTo": parent.id, "text": pick(c, t.Replies)}
				if other := pickPopular(c, c.fans[t]); c.chance(0.4) && !slices.Contains([]*User{reply.author, parent.author}, other) {
					fields["text"], fields["mentions"] = fmt.Sprintf("@%s %s", other.ID, fields["text"]), []string{other.ID}
				}
				c.write("post", fields)
				thread = append(thread, reply)
			}
		}
	}
}

// addOwnFeeds gives each user a followed tag, and a list for their second taste.
func (c *Community) addOwnFeeds() {
	for _, user := range c.Users {
		c.write("followedTag", record{"userId": user.ID, "tag": pick(c, user.tastes[0].Subjects).Tag})
		var members []string
		for _, fan := range c.fans[user.tastes[1]][:5] {
			members = append(members, fan.ID)
		}
		c.write("list", record{"userId": user.ID, "id": "club-of-" + user.ID, "name": user.tastes[1].Club, "members": members})
	}
}

// decorate gives some posts a picture, which the reference app's server draws, or a content warning.
func (c *Community) decorate(fields record, t *topic) {
	if c.chance(0.15) {
		fields["media"] = []record{{"type": "image", "url": fmt.Sprint("/demo/pictures/", fields["id"]), "alt": "A generated picture of hills"}}
	}
	if c.chance(0.02) {
		fields["contentWarning"] = "Strong opinions on " + t.Category
	}
}
