package cache

import (
	"twinfeed/feed"
	"twinfeed/feed/words"
)

// Tokens is what muted words are matched against.
func (p *Post) Tokens() words.Tokens {
	return p.tokens.Get(func() words.Tokens {
		tokens := Tokenize(append([]string{p.PlainText(), p.ContentWarning}, p.Tags...), p.Media)
		for _, link := range p.Links {
			tokens = tokens.WithLinks(link)
		}
		return tokens
	})
}

// Tokenize gives the tokens of some of a post's texts, and of its media.
func Tokenize(fields []string, attached []feed.Media) words.Tokens {
	for _, media := range attached {
		fields = append(fields, media.Alt)
	}
	tokens := words.Tokenize(fields...)
	for _, media := range attached {
		tokens = tokens.WithLinks(media.URL).WithLinks(media.PreviewURL)
	}
	return tokens
}
