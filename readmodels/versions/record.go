package versions

import (
	"encoding/binary"
	"errors"
	"strings"

	"twinfeed/feed"
	"twinfeed/internal/wire"
)

const (
	// The first release wrote labelFormat, in which candidates hold the text of their labels.
	labelFormat, bodyFormat = 1, 3
	// separator cannot occur in an id.
	separator = "\x1f"
)

// record is a version as it is stored.
type record struct {
	// Key is the viewer, the separator and the id. It is MongoDB's shard key.
	Key   string     `bson:"_id"`
	Scene feed.Scene `bson:"scene"`
	// Review is when the sweep looks at it next.
	Review feed.Time `bson:"review"`
	// Retired says that the last sweep found it superseded.
	Retired bool   `bson:"retired,omitempty"`
	Body    []byte `bson:"body,omitempty"`
	// Format repeats that of the body, where a query of MongoDB can see it. It is missing for labelFormat.
	Format int32 `bson:"format,omitempty"`
}

func keyOf(viewer, id string) string { return viewer + separator + id }

// keysOf gives the range that holds all of a viewer's keys. It leaves out the end.
func keysOf(viewer string) (start, end string) {
	return viewer + separator, viewer + string(separator[0]+1)
}

func (d *record) name() Name {
	viewer, id, _ := strings.Cut(d.Key, separator)
	return Name{Viewer: viewer, ID: id, Scene: d.Scene}
}

func encode(v *feed.Version, keep feed.Time) record {
	return record{Key: keyOf(v.Viewer, v.ID), Scene: v.Scene, Review: v.BuiltAt + keep, Body: encodeBody(v), Format: bodyFormat}
}

func encodeBody(v *feed.Version) []byte {
	b := make([]byte, 0, 64+len(v.Resume.ID)+len(v.Candidates)+8*len(v.Earlier))
	b = wire.AppendInt(wire.AppendInt(b, bodyFormat), v.BuiltAt)
	b = wire.AppendString(wire.AppendBool(b, v.Complete), v.Candidates)
	b = wire.AppendPosition(b, v.Resume)
	b = wire.AppendString(b, strings.Join(v.Degraded, " "))
	b = wire.AppendInt(b, 8*len(v.Earlier))
	for _, fingerprint := range v.Earlier {
		b = binary.LittleEndian.AppendUint64(b, fingerprint)
	}
	return b
}

func (d *record) decode() (feed.Version, error) {
	name := d.name()
	v := feed.Version{ID: name.ID, Viewer: name.Viewer, Scene: name.Scene}
	r := wire.NewReader(d.Body)
	format := r.Int()
	v.BuiltAt, v.Complete, v.Candidates = feed.Time(r.Int()), r.Bool(), feed.List(r.Text())
	v.Resume, v.Degraded = r.Position(), strings.Fields(r.Text())
	for earlier := []byte(r.Text()); len(earlier) >= 8; earlier = earlier[8:] {
		v.Earlier = append(v.Earlier, binary.LittleEndian.Uint64(earlier))
	}
	if format != bodyFormat && format != labelFormat || !r.Done() {
		return v, errors.New("its body is damaged or in an unknown format")
	}
	if format == labelFormat {
		v.Candidates = fromLabelFormat([]byte(v.Candidates))
	}
	return v, v.Candidates.Check()
}
