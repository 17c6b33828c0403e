package feed

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
)

// MaxInlineMediaBytes is the most media that is read and cached with its post. The limits allow fifty times as much.
const MaxInlineMediaBytes = 64 << 10

// LargeMedia stands for the media that an outline leaves out.
type LargeMedia struct {
	Bytes       int    `json:"bytes"`
	Fingerprint uint64 `json:"fingerprint"`
}

// Outline gives a post's stored fields without their large media, and with a Sketch for their embedding, for readers that take
// hundreds of posts at once. One blank attachment remains, to say that there are some. A post with neither has no outline.
func Outline(stored []byte) jsontext.Value {
	var fields Fields
	mayHaveOne := len(stored) > MaxInlineMediaBytes || bytes.Contains(stored, []byte(`"embedding"`))
	if !mayHaveOne || json.Unmarshal(stored, &fields) != nil {
		return nil
	}
	var media []Media
	large := len(fields["media"]) > MaxInlineMediaBytes && json.Unmarshal(fields["media"], &media) == nil
	if !large && fields["embedding"] == nil {
		return nil
	}
	if large {
		// Integers and valid strings always encode.
		fields["largeMedia"], _ = json.Marshal(describeMedia(fields["media"]))
		fields["mediaTypes"], _ = json.Marshal(mediaTypes(media))
		fields["media"] = jsontext.Value("[{}]")
	}
	var embedding []float64
	if json.Unmarshal(fields["embedding"], &embedding) == nil {
		fields["sketch"], _ = json.Marshal(NewSketch(embedding)) // Bytes always encode.
	}
	delete(fields, "embedding")
	return fields.Encode()
}

func describeMedia(media jsontext.Value) LargeMedia {
	return LargeMedia{Bytes: len(media), Fingerprint: Fingerprint(string(media))}
}

// From reads the media out of the post's stored fields. It refuses those of a later edit, which no rule has judged.
func (m LargeMedia) From(stored []byte) (media jsontext.Value, err error) {
	var fields Fields
	if err := json.Unmarshal(stored, &fields); err != nil {
		return nil, err
	}
	if describeMedia(fields["media"]) != m {
		return nil, fmt.Errorf("%w: a post was edited while it was read", ErrOverloaded)
	}
	return fields["media"], nil
}
