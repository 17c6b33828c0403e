package demo

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

var noon = time.Date(2026, 8, 7, 12, 0, 0, 0, time.UTC)

func TestSameCommunityEachTime(t *testing.T) {
	a, b := Generate(noon), Generate(noon)
	if !reflect.DeepEqual(a.operations, b.operations) || !reflect.DeepEqual(a.events, b.events) {
		t.Error("two communities differ, so an interrupted fill could not be sent again")
	}
}

func TestIDsAndTextsAreDistinctAndNothingLiesAhead(t *testing.T) {
	taken := map[any]bool{}
	claim := func(value any) {
		if taken[value] {
			t.Errorf("%q occurs twice", value)
		}
		taken[value] = true
	}
	for _, op := range Generate(noon).operations {
		if op["id"] != nil {
			claim(op["id"])
		}
		if op["tags"] != nil {
			claim(op["text"])
		}
		if at, ok := op["publishedAt"].(time.Time); ok && at.After(noon) {
			t.Errorf("%s is published in the future", op["id"])
		}
	}
}

func TestLikesFollowTastes(t *testing.T) {
	c := Generate(noon)
	topicOf, users := map[any]*topic{}, map[any]*User{}
	for topic, posts := range c.open {
		for _, p := range posts {
			topicOf[p.id] = topic
		}
	}
	for _, user := range c.Users {
		users[user.ID] = user
	}
	likes := map[bool]int{}
	for _, event := range c.events {
		if event["type"] == "like" {
			likes[slices.Contains(users[event["userId"]].tastes, topicOf[event["postId"]])]++
		}
	}
	if likes[false] == 0 || likes[true] < 10*likes[false] {
		t.Errorf("%d likes within tastes and %d outside, want a few outside", likes[true], likes[false])
	}
}
