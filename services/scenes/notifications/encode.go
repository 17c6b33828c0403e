package notifications

import (
	"context"
	"strconv"

	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/paging"
)

func (s *Service) encode(ctx context.Context, b []byte, _ *paging.Request, page *paging.Page) ([]byte, error) {
	counts, err := s.cards.Counts(ctx, nil, page.Items)
	if err != nil {
		return nil, err
	}
	b = append(b, `"items":[`...)
	for i, item := range page.Items {
		if i > 0 {
			b = append(b, ',')
		}
		n := item.Detail.(*notification)
		b = cards.AppendString(append(b, `{"id":`...), item.ID)
		b = append(append(b, `,"type":"`...), n.kind...)
		b, _ = item.At.AppendText(append(b, `","at":"`...)) // It never fails.
		b = append(n.appendActors(append(b, `","actors":[`...)), ']')
		b = strconv.AppendInt(append(b, `,"actorCount":`...), int64(n.actorCount), 10)
		b = append(strconv.AppendBool(append(b, `,"unread":`...), n.unread), `,"post":`...)
		if item.Entry == nil {
			b = append(b, "null}"...)
			continue
		}
		b, err = s.cards.AppendCard(ctx, b, item.Entry.Shown(), &counts[i])
		if err != nil {
			return nil, err
		}
		b = append(b, '}')
	}
	return strconv.AppendInt(append(b, `],"unreadCount":`...), int64(page.UnreadCount), 10), nil
}

func (n *notification) appendActors(b []byte) []byte {
	for i, actor := range n.actors {
		if actor == nil {
			break
		}
		if i > 0 {
			b = append(b, ',')
		}
		b = append(cards.AppendPerson(append(b, '{'), actor), '}')
	}
	return b
}
