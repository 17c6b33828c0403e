// Package demo generates a small community to try twinfeed on. Its people and their posts are made up.
package demo

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	originalPosts    = 3600
	responses        = 900 // replies, reposts and quotes
	followsPerUser   = 30
	exposuresPerUser = 70
	history          = 10 * 24 * time.Hour
)

// record is a batch operation or an event, as the API takes it.
type record = map[string]any

// User is a generated person.
type User struct {
	ID, Name string
	// About names the user's tastes.
	About string

	tastes []*topic // the first is the stronger
}

type post struct {
	id     string
	author *User
	topic  *topic
	at     time.Time
	appeal float64 // 0 to 1
}

// Community is the generated facts and events. Only their times differ from one call of Generate to the next.
type Community struct {
	Users []*User

	operations, events []record

	now    time.Time
	random *rand.Rand
	topics []*topic
	fans   map[*topic][]*User
	open   map[*topic][]post // posts that anyone may see
}

// Generate makes a community whose history ends at now.
func Generate(now time.Time) *Community {
	c := &Community{
		now: now, random: rand.New(rand.NewPCG(1, 2)), topics: loadTopics(),
		fans: map[*topic][]*User{}, open: map[*topic][]post{},
	}
	c.addUsers()
	c.addCommunities()
	c.addFollows()
	c.addPosts()
	c.addResponses()
	c.addThreads()
	c.addOwnFeeds()
	c.addEvents()
	return c
}

func (c *Community) write(kind string, fields record) {
	fields["type"] = kind
	c.operations = append(c.operations, fields)
}

func (c *Community) chance(p float64) bool { return c.random.Float64() < p }

func pick[T any](c *Community, from []T) T { return from[c.random.IntN(len(from))] }

// pickPopular favours the front of the list, which gives followers and posts a long tail.
func pickPopular[T any](c *Community, from []T) T {
	share := c.random.Float64()
	return from[int(share*share*float64(len(from)))]
}

// topicFor is mostly one of the user's tastes, and sometimes anything.
func (c *Community) topicFor(user *User) *topic {
	if c.chance(0.25) {
		return pick(c, c.topics)
	}
	return pickPopular(c, user.tastes)
}

func (c *Community) soonAfter(then time.Time) time.Time {
	room := min(c.now.Sub(then), 12*time.Hour)
	return then.Add(time.Duration(c.random.Float64() * float64(room)))
}

func (c *Community) addUsers() {
	for i := range len(givenNames) * len(familyNames) {
		given := givenNames[i%len(givenNames)]
		family := familyNames[(i+i/len(givenNames))%len(familyNames)]
		first := i % len(c.topics)
		second := (first + 1 + c.random.IntN(len(c.topics)-1)) % len(c.topics)
		user := &User{ID: strings.ToLower(given + "." + family), Name: given + " " + family, tastes: []*topic{c.topics[first], c.topics[second]}}
		user.About = user.tastes[0].Category + " and " + user.tastes[1].Category
		c.Users = append(c.Users, user)
		c.write("user", record{"id": user.ID, "name": user.Name, "data": record{"generated": true}})
		c.write("settings", record{"userId": user.ID, "interests": []string{user.tastes[0].Category, user.tastes[1].Category}})
		for _, taste := range user.tastes {
			c.fans[taste] = append(c.fans[taste], user)
		}
	}
}

func (c *Community) addCommunities() {
	for _, t := range c.topics {
		c.write("community", record{"id": t.Category, "name": t.Club, "private": false})
		for _, fan := range c.fans[t] {
			c.write("member", record{"communityId": t.Category, "userId": fan.ID})
		}
	}
}

func (c *Community) addFollows() {
	for _, user := range c.Users {
		followed := map[*User]bool{user: true}
		for len(followed) <= followsPerUser {
			if target := pickPopular(c, c.fans[c.topicFor(user)]); !followed[target] {
				followed[target] = true
				c.write("follow", record{"userId": user.ID, "targetId": target.ID, "at": c.now.Add(-time.Duration(c.random.Float64() * float64(history)))})
			}
		}
	}
}

func (c *Community) addPosts() {
	for _, t := range c.topics {
		for i, n := range c.random.Perm(t.variety())[:originalPosts/len(c.topics)] {
			text, tag := t.compose(n)
			age := c.random.Float64() * c.random.Float64() // most posts are recent
			p := post{
				id: fmt.Sprintf("%s-%d", t.Category, i+1), author: pickPopular(c, c.fans[t]), topic: t,
				at: c.now.Add(-time.Duration(age * float64(history))), appeal: c.random.Float64(),
			}
			fields := record{
				"id": p.id, "authorId": p.author.ID, "publishedAt": p.at, "text": text,
				"tags": []string{t.Category, tag}, "category": t.Category, "language": "en",
			}
			c.decorate(fields, t)
			if c.chance(0.2) {
				fields["communityId"] = t.Category
			}
			if c.chance(0.05) {
				fields["audience"] = "followers"
			} else {
				c.open[t] = append(c.open[t], p)
			}
			c.write("post", fields)
		}
		slices.SortStableFunc(c.open[t], func(a, b post) int { return cmp.Compare(b.appeal, a.appeal) })
	}
}

func (c *Community) addResponses() {
	for i := range responses {
		user := pick(c, c.Users)
		source := pickPopular(c, c.open[c.topicFor(user)])
		if source.author == user {
			continue
		}
		fields := record{"id": fmt.Sprintf("response-%d", i+1), "authorId": user.ID, "publishedAt": c.soonAfter(source.at)}
		switch kind := c.random.Float64(); {
		case kind < 0.45:
			fields["replyTo"], fields["text"] = source.id, pick(c, source.topic.Replies)
		case kind < 0.85:
			fields["repostOf"] = source.id
		default:
			fields["quoteOf"], fields["text"], fields["category"] = source.id, pick(c, quoteLines), source.topic.Category
		}
		c.write("post", fields)
	}
}

func (c *Community) addEvents() {
	for _, user := range c.Users {
		for range exposuresPerUser {
			if p := pickPopular(c, c.open[c.topicFor(user)]); p.author != user {
				c.react(user, p)
			}
		}
	}
}

// react goes down a funnel, and further for a good post on a topic that the user likes.
func (c *Community) react(user *User, p post) {
	interest := 0.15
	if slices.Contains(user.tastes, p.topic) {
		interest = 0.35 + 0.5*p.appeal
	}
	at := c.soonAfter(p.at)
	for _, step := range []string{"impression", "view", "like", pick(c, []string{"collect", "share"})} {
		// With ids, a fill that was interrupted can be sent again.
		event := record{"id": fmt.Sprintf("demo-%d", len(c.events)), "userId": user.ID, "postId": p.id, "type": step, "at": at}
		if step == "view" {
			event["durationMs"] = 2000 + int(interest*float64(c.random.IntN(20000)))
		}
		c.events = append(c.events, event)
		if !c.chance(interest) {
			return
		}
	}
}
