package feed

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const testNow = Time(1_800_000_000_000)

// change is a write in plain terms. A nil value resets its field.
type change struct {
	version int64
	remove  bool
	fields  map[string]any
}

func (c change) write(kind *Kind) *Write {
	w := &Write{Key: NewKey(kind, "x"), Delete: c.remove, Fields: Fields{}}
	if c.version != 0 {
		w.Version = &c.version
	}
	for name, value := range c.fields {
		if w.Fields[name] = nil; value != nil {
			w.Fields[name], _ = json.Marshal(value)
		}
	}
	return w
}

func applyAll(t rapid.TB, kind *Kind, record *Record, changes ...change) *Record {
	t.Helper()
	for _, c := range changes {
		var err error
		if record, err = c.write(kind).Apply(record, testNow); err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
	}
	return record
}

func summary(deleted bool, fields map[string]any) string {
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(name string, value any) bool { return value == nil || name == GuardsThreadField })
	return fmt.Sprint(deleted, fields)
}

func (r *Record) summary() string {
	var fields map[string]any
	_ = json.Unmarshal(r.Fields, &fields)
	return summary(r.Deleted, fields)
}

// inVersionOrder is the contract for writes that arrive in order. It knows nothing of versions.
func inVersionOrder(kind *Kind, changes []change) string {
	fields, deleted, draft := map[string]any{}, false, false
	for i, c := range changes {
		if deleted = c.remove; deleted {
			maps.DeleteFunc(fields, func(name string, _ any) bool { return !slices.Contains(kind.Outlives, name) })
			continue
		}
		audience, namesAudience := c.fields["audience"]
		opens := draft && namesAudience && audience != "self"
		draft = i == 0 && audience == "self" || draft && !opens
		for name, value := range c.fields {
			_, named := fields[name]
			if !named || !slices.Contains([]string{"authorId", "publishedAt", "replyTo"}, name) || name == "publishedAt" && opens {
				fields[name] = value
			}
		}
	}
	if kind == KindPost && fields["publishedAt"] == nil {
		fields["publishedAt"] = testNow.String()
	}
	return summary(deleted, fields)
}

var valuesByKind = map[*Kind]map[string][]any{
	KindFollow: {"reposts": {true, false, nil}, "replies": {true, false, nil}},
	KindUser:   {"name": {"a", "b", nil}, "private": {true, false, nil}, "suspended": {true, nil}},
	KindPost: {
		"authorId": {"ann", "bo"}, "publishedAt": {Day.String(), (2 * Day).String(), (3 * Day).String()}, "replyTo": {"p", "q", nil},
		"audience": {"self", "self", "public", "followers", nil}, "text": {"a", "b", nil}, "hidden": {true, nil}, "communityId": {"g", nil},
	},
}

func drawHistory(t *rapid.T, kind *Kind) []change {
	changes := make([]change, rapid.IntRange(1, 6).Draw(t, "writes"))
	for i := range changes {
		c := change{version: int64(i + 1), fields: map[string]any{}}
		// Nothing follows the deletion of a post or a user.
		if mayRemove := kind == KindFollow || i > 0 && i == len(changes)-1; mayRemove && rapid.Bool().Draw(t, "remove") {
			changes[i] = change{version: c.version, remove: true}
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(valuesByKind[kind])) {
			if name == "authorId" && i == 0 || rapid.Bool().Draw(t, "names "+name) {
				c.fields[name] = rapid.SampledFrom(valuesByKind[kind][name]).Draw(t, name)
			}
		}
		changes[i] = c
	}
	return changes
}

func TestWritesInAnyOrderEndAsInVersionOrder(t *testing.T) {
	for kind := range valuesByKind {
		for range 20 {
			rapid.Check(t, func(t *rapid.T) {
				history := drawHistory(t, kind)
				redelivered := rapid.SliceOfN(rapid.SampledFrom(history), 0, 3).Draw(t, "redelivered")
				var record *Record
				for _, c := range rapid.Permutation(slices.Concat(history, redelivered)).Draw(t, "order") {
					record = applyAll(t, kind, record, c)
					if rapid.Bool().Draw(t, "exported") {
						record = throughAnExport(t, kind, record)
					}
				}
				if got, want := record.summary(), inVersionOrder(kind, history); got != want {
					t.Fatalf("got  %s\nwant %s", got, want)
				}
				if again := applyAll(t, kind, record, history...); again != record {
					t.Fatalf("delivering all again changes %s to %s", record.FieldVersions, again.FieldVersions)
				}
			})
		}
	}
}

func throughAnExport(t *rapid.T, kind *Kind, r *Record) *Record {
	w := &Write{Key: NewKey(kind, "x"), Delete: r.Deleted, Version: r.Version, Restored: true, FieldVersions: r.FieldVersions}
	_ = json.Unmarshal(r.Fields, &w.Fields)
	restored, err := w.Apply(nil, testNow)
	if again, _ := w.Apply(restored, testNow); err != nil || !restored.equal(r) || again != restored {
		t.Fatalf("%+v came back as %+v, %v", r, restored, err)
	}
	return restored
}

type object = map[string]any

func TestApply(t *testing.T) {
	first, second := Day.String(), (2 * Day).String()
	created := object{"authorId": "ann", "publishedAt": first}
	with := func(name string, value any) object {
		return object{"authorId": "ann", "publishedAt": first, name: value}
	}
	for name, tc := range map[string]struct {
		changes []change
		want    object
	}{
		"an unversioned write sets a field and leaves its version": {
			[]change{{version: 5, fields: with("text", "a")}, {fields: object{"text": "b"}}, {version: 4, fields: object{"text": "c"}}}, with("text", "b"),
		},
		"no version comes before an unversioned creation": {
			[]change{{fields: created}, {version: 1, fields: object{"authorId": "bo", "publishedAt": second, "replyTo": "p"}}}, created,
		},
		"an edit cannot move a reply": {
			[]change{{fields: with("replyTo", "p")}, {fields: object{"replyTo": "q"}}, {fields: object{"replyTo": nil}}}, with("replyTo", "p"),
		},
		"a draft is dated when it opens, and only then": {
			[]change{
				{fields: object{"authorId": "ann", "audience": "self"}}, {fields: object{"publishedAt": second}},
				{fields: object{"audience": nil, "publishedAt": first}}, {fields: object{"audience": "self"}}, {fields: object{"audience": nil, "publishedAt": second}},
			}, created,
		},
		"a post that was public is no draft": {
			[]change{{fields: created}, {fields: object{"audience": "self"}}, {fields: object{"audience": nil, "publishedAt": second}}}, created,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got, want := applyAll(t, KindPost, nil, tc.changes...).summary(), summary(false, tc.want); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestARecordWithoutFieldVersionsGivesThemAllItsOwn(t *testing.T) {
	stored := &Record{Version: new(int64(5)), Fields: []byte(`{"authorId":"ann","publishedAt":"1970-01-02T00:00:00.000Z"}`)}
	stale := change{version: 4, fields: object{"authorId": "bo", "hidden": true, "replyTo": "p"}}
	if got := applyAll(t, KindPost, stored, stale); got != stored {
		t.Errorf("a stale write left %s", got.Fields)
	}
	edited := applyAll(t, KindPost, stored, change{version: 6, fields: object{"text": "new"}})
	if got := applyAll(t, KindPost, edited, stale); got != edited {
		t.Errorf("after an edit, a stale write left %s", got.Fields)
	}
}

func TestOnlyAWriteFromBeforeADeleteIsAccepted(t *testing.T) {
	for kind, refusal := range map[*Kind]error{KindPost: ErrPostDeleted, KindUser: ErrUserDeleted} {
		deleted := applyAll(t, kind, nil, change{version: 9}, change{version: 5, remove: true})
		for version, want := range map[int64]error{0: refusal, 4: nil, 5: nil, 6: refusal} {
			if got, err := (change{version: version}).write(kind).Apply(deleted, testNow); !errors.Is(err, want) || !got.Deleted {
				t.Errorf("version %d after a delete at 5: %v, want %v", version, err, want)
			}
		}
	}
}
