package following

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

// markerKey gives each declared feed a marker of its own.
func markerKey(v *visibility.View) feed.Key {
	if v.Feed != "" {
		return feed.NewKey(feed.KindFeedMarker, v.Viewer, string(v.Feed))
	}
	return feed.NewKey(feed.KindMarker, v.Viewer)
}

// marker returns where the viewer stopped, or nil.
func (s *Service) marker(ctx context.Context, v *visibility.View) (*feed.Marker, error) {
	key := markerKey(v)
	records, err := s.Facts.Records(ctx, key.Kind, []feed.Key{key})
	if err != nil || records[0] == nil || records[0].Deleted {
		return nil, err
	}
	var marker feed.Marker
	return &marker, json.Unmarshal(records[0].Fields, &marker)
}

func (s *Service) readMarker(ctx context.Context, r *paging.Request, _ func(any) error) (any, error) {
	marker, err := s.marker(ctx, r.View)
	if marker == nil {
		return map[string]any{"itemId": nil}, err
	}
	return map[string]any{"itemId": marker.ItemID}, err
}

func (s *Service) writeMarker(ctx context.Context, r *paging.Request, decode func(any) error) (any, error) {
	var body struct {
		ItemID     jsontext.Value `json:"itemId"`
		KeepUnread bool           `json:"keepUnread"`
	}
	if err := decode(&body); err != nil {
		return nil, err
	}
	itemID, err := readItemID(body.ItemID)
	if err != nil {
		return nil, ingest.Blame("itemId", err)
	}
	return nil, s.setMarker(ctx, r.View, itemID, body.KeepUnread)
}

// readItemID gives the empty id for null. An item's id may be longer than its post's.
func readItemID(value jsontext.Value) (string, error) {
	switch {
	case value == nil:
		return "", errors.New("is required; null clears the marker")
	case value.Kind() == 'n':
		return "", nil
	case value.Kind() == '0' || string(value) == `""`:
		return ingest.ID(value)
	default:
		return ingest.String(value, 2*feed.MaxIDBytes)
	}
}

// setMarker keeps the place of an item, so that it still serves when the post is gone. An empty id clears the marker.
func (s *Service) setMarker(ctx context.Context, view *visibility.View, itemID string, keepUnread bool) error {
	write := feed.Write{Key: markerKey(view), Delete: itemID == ""}
	if !write.Delete {
		place, err := s.placeOfItem(ctx, view, itemID)
		if err != nil {
			return err
		}
		marker := feed.Marker{ItemID: itemID, EntryID: place.ID, At: place.At}
		if keepUnread {
			earlier, err := s.marker(ctx, view)
			if err != nil {
				return err
			}
			marker.Unread = new(earlier.UnreadAbove())
		}
		write.Fields = feed.Fields{"unread": nil}
		encoded, err := json.Marshal(marker)
		if err = cmp.Or(err, json.Unmarshal(encoded, &write.Fields)); err != nil {
			return err
		}
	}
	refusals, err := s.Facts.Write(ctx, []feed.Write{write})
	if err != nil {
		return err
	}
	return refusals[0]
}

func (s *Service) fromMarker(ctx context.Context, r *paging.Request, head *mergedTop, c cursor, byEngagement bool, page *paging.Page) error {
	marker, err := s.marker(ctx, r.View)
	if err != nil {
		return err
	}
	place := marker.Place().Position()
	if byEngagement {
		c.direction, c.after = ranked, marker.UnreadAbove().Position()
		return s.fillCatchUp(ctx, r, head, c, page)
	}
	page.HavePrevious = true
	if marker != nil {
		count, more, err := s.countAbove(ctx, r, head, place, 1)
		if err != nil {
			return err
		}
		if count > 0 || more {
			above := c
			above.direction, above.after = up, place
			page.Previous = above.encode()
		}
		c.after = place.JustAbove()
	}
	return s.fillDownward(ctx, r, head.Top, c, page)
}
