package versions

import (
	"context"
	"encoding/binary"
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"twinfeed/feed"
)

// fromLabelFormat converts a list: a count, that many end offsets, and the entries. An entry is its time (8 bytes), score (4),
// reason (1), reasons (2) and id length (2), then the id and the label. A damaged one gives what fails feed.List.Check.
func fromLabelFormat(b []byte) feed.List {
	const offsetBytes, entryHeaderBytes = 4, 17
	le := binary.LittleEndian
	if len(b) < offsetBytes || offsetBytes*(1+int(le.Uint32(b))) > len(b) {
		return ""
	}
	candidates := make([]feed.Candidate, le.Uint32(b))
	start := offsetBytes * (1 + len(candidates))
	for i := range candidates {
		end := int(le.Uint32(b[offsetBytes*(1+i):]))
		if end > len(b) || end-start < entryHeaderBytes || entryHeaderBytes+int(le.Uint16(b[start+15:])) > end-start {
			return ""
		}
		entry := b[start:end]
		label := entryHeaderBytes + int(le.Uint16(entry[15:]))
		id := string(entry[entryHeaderBytes:label])
		candidates[i] = feed.Candidate{
			At: feed.Time(le.Uint64(entry)), ID: id, Score: math.Float32frombits(le.Uint32(entry[8:])),
			Reason: feed.Reason(entry[12]), Reasons: feed.Reasons(le.Uint16(entry[13:])), Tag: feed.RefTo(id, string(entry[label:])),
		}
		start = end
	}
	return feed.Pack(candidates)
}

// dropLabels rewrites the lists that are stored in labelFormat. A dormant viewer's pool would otherwise keep an erased
// author's tags for ever. It reads every document, so a process does it once.
func (m *mongoBackend) dropLabels(ctx context.Context) error {
	const updatesPerWrite = 500
	if m.labelsDropped.Load() {
		return nil
	}
	rows, err := m.collection.Find(ctx, bson.M{"format": bson.M{"$exists": false}, "scene": bson.M{"$ne": feed.Following}})
	if err != nil {
		return err
	}
	defer rows.Close(ctx)
	var updates []mongo.WriteModel
	for more := true; more; {
		if more = rows.Next(ctx); more {
			var d record
			if err := rows.Decode(&d); err != nil {
				return err
			}
			var body []byte
			if v, damage := d.decode(); damage == nil {
				body = encodeBody(&v)
			}
			updates = append(updates, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": d.Key}).SetUpdate(bson.M{"$set": bson.M{"body": body, "format": bodyFormat}}))
		}
		if len(updates) == updatesPerWrite || !more && len(updates) > 0 {
			if _, err := m.collection.BulkWrite(ctx, updates); err != nil {
				return err
			}
			updates = updates[:0]
		}
	}
	m.labelsDropped.Store(rows.Err() == nil)
	return rows.Err()
}
