package demo

import (
	_ "embed"
	"encoding/json/v2"
	"strings"
)

//go:embed topics.json
var topicsJSON []byte

// topic holds the phrases from which one category's posts are put together.
type topic struct {
	Category string    `json:"category"`
	Club     string    `json:"club"`
	Subjects []subject `json:"subjects"`
	Openers  []string  `json:"openers"`
	Closers  []string  `json:"closers"`
	Replies  []string  `json:"replies"`
}

type subject struct {
	Name string `json:"name"`
	Tag  string `json:"tag"`
}

func loadTopics() []*topic {
	var topics []*topic
	if err := json.Unmarshal(topicsJSON, &topics); err != nil {
		panic(err) // the file is part of the program
	}
	return topics
}

func (t *topic) variety() int { return len(t.Subjects) * len(t.Openers) * len(t.Closers) }

// compose returns the nth of the topic's distinct texts, and its tag.
func (t *topic) compose(n int) (text, tag string) {
	about := t.Subjects[n%len(t.Subjects)]
	n /= len(t.Subjects)
	opener, closer := t.Openers[n%len(t.Openers)], t.Closers[n/len(t.Openers)]
	return strings.Replace(opener, "{}", about.Name, 1) + " " + closer, about.Tag
}

var (
	givenNames = strings.Fields(`Ada Bruno Chiara Dev Elif Femi Greta Hiro Imani Jonas Kavya Luca Mei Nadia Omar
		Priya Quinn Rosa Sami Tomas Uma Viktor Wen Ximena Yusuf Zofia Anders Bea Chidi Dalia`)
	familyNames = strings.Fields(`Alder Brook Cedar Dune Fern Heath Linden Moss Reed Wren`)
	quoteLines  = []string{
		"This is the nudge that I needed.", "Saving this for the weekend.", "Exactly my experience.",
		"More of this in my feed, please.", "Good advice, and cheaply learned.", "I think about this a lot.",
	}
)
