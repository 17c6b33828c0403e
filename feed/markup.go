package feed

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// HTML is the textFormat of a post whose text has markup.
const HTML = "html"

// inlineElements do not end a word, as in #<span>tag</span>. Any other element does.
var inlineElements = []atom.Atom{
	atom.A, atom.Abbr, atom.B, atom.Bdi, atom.Bdo, atom.Big, atom.Cite, atom.Code, atom.Del, atom.Em, atom.Font, atom.I, atom.Ins, atom.Kbd,
	atom.Mark, atom.Q, atom.S, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Sub, atom.Sup, atom.Time, atom.Tt, atom.U, atom.Wbr,
}

// PlainText is the text as tags, mutes and ranking read it.
func (p *Post) PlainText() string {
	if p.TextFormat == HTML {
		return p.withoutMarkup
	}
	return p.Text
}

// stripMarkup gives the text that a reader of some HTML sees, and the addresses that it links to.
func stripMarkup(markup string) (plain string, links []string) {
	var text strings.Builder
	unseen := false
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		switch {
		case token.Type == html.TextToken && !unseen:
			text.WriteString(token.Data)
		case token.Type == html.TextToken || token.Type == html.CommentToken:
		case !slices.Contains(inlineElements, token.DataAtom):
			text.WriteByte('\n')
		}
		unseen = token.Type == html.StartTagToken && (token.DataAtom == atom.Script || token.DataAtom == atom.Style)
		for _, attribute := range token.Attr {
			if attribute.Key == "href" {
				links = append(links, attribute.Val)
			}
		}
	}
	return strings.TrimSpace(text.String()), links
}
