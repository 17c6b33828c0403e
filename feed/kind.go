package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind describes one kind of fact. Its routes, validation, storage, eviction, import, export and erasure all follow from it.
type Kind struct {
	// Name is its type in a batch. Plural names its file in an export, and with underscores its table.
	Name, Plural string
	// Keys are the one or two ids that identify a fact.
	Keys   []KeyField
	Fields []Field
	// Actor names the key or field of the user whose fact it is. A deleted user can be the actor of no new fact.
	Actor string

	Writer Writer
	// Path is its address, with a variable for each key. It is empty only if the Writer is ByScene.
	Path string
	// InBatch lets POST /api/batch hold it.
	InBatch bool
	// Limit is how many facts may share a first key. A kind that viewers write under a second key must have one.
	Limit int

	Cached Cached
	// OrdersScrolls marks a kind whose table has created_xid and deleted_xid, so that a scroll can tell which facts it began with.
	OrdersScrolls bool
	// OnlyWhile, if set, names the flag without which such a fact is nothing to a scroll.
	OnlyWhile string
	// Dated, if set, names the time at which a fact began. A write that HappensNow and begins the fact need not give it.
	Dated string
	// Outlives, if set, makes a delete final, and lists the fields that are kept after it.
	Outlives []string

	// Admit, if set, checks a new write as a whole. What an export restores is spared it.
	Admit func(*Write) error
	// Check, if set, refuses what only the record can show, after a write is merged into it.
	Check func(Fields) error
}

// KeyField is one of the ids of a fact.
type KeyField struct {
	Field
	// Names says what it is the id of. A user's erasure takes the facts whose keys name them or a post of theirs.
	Names Referent
}

// Referent is what a key is the id of.
type Referent uint8

// The referents. NoReferent is for a word, a community, or the fact's own id.
const (
	NoReferent Referent = iota + 1
	AUser
	APost
)

// Writer is the least role that may write and read a kind.
type Writer uint8

// The writers.
const (
	// ByViewer lets the user in the first key do so too.
	ByViewer Writer = iota + 1
	ByBackend
	ByOperator
	// ByScene leaves the routes to a scene's actions.
	ByScene
)

// Cached says where gateways keep a kind in memory, and so what a change to it evicts.
type Cached uint8

// The places.
const (
	NotCached Cached = iota + 1
	// WithActor loads it with its actor's relations, and WithBothUsers with those of the users in both its keys.
	WithActor
	WithBothUsers
	// OnItsOwn is for a kind that has its own table in the cache, and its own entry in ownEffects of package facts.
	OnItsOwn
)

func keyField(name string, names Referent, aliases string) KeyField {
	return KeyField{idField(name).alias(aliases), names}
}

// folded makes a key a label, so that its spellings name one fact.
func (k KeyField) folded() KeyField {
	k.Label = true
	return k
}

// Column is the key's name in the table.
func (k *KeyField) Column() string { return strings.Replace(k.Name, "Id", "_id", 1) }

func (k *Kind) String() string { return k.Name }

// Table is the name of its table.
func (k *Kind) Table() string { return strings.ReplaceAll(k.Plural, "-", "_") }

// KeyNames lists the names of its keys.
func (k *Kind) KeyNames() []string {
	names := make([]string, len(k.Keys))
	for i := range k.Keys {
		names[i] = k.Keys[i].Name
	}
	return names
}

// KeyIndex returns the place of a key among Keys, or -1.
func (k *Kind) KeyIndex(name string) int {
	return slices.IndexFunc(k.Keys, func(key KeyField) bool { return key.Name == name })
}

// TiesTwoUsers reports whether both its keys name users, who must then differ.
func (k *Kind) TiesTwoUsers() bool {
	return len(k.Keys) == 2 && k.Keys[0].Names == AUser && k.Keys[1].Names == AUser
}

// declare panics on a kind that leaves something open, so that no binary starts with one.
func declare(kinds ...*Kind) []*Kind {
	for i, k := range kinds {
		err := k.validate()
		if slices.ContainsFunc(kinds[:i], func(other *Kind) bool { return other.Name == k.Name || other.Plural == k.Plural }) {
			err = errors.New("has the name of another")
		}
		if err != nil {
			panic(fmt.Sprintf("the kind of fact %q %v", k.Name, err))
		}
	}
	return kinds
}

func (k *Kind) validate() error {
	actor := k.KeyIndex(k.Actor)
	actorIsAKey := actor >= 0 && k.Keys[actor].Names == AUser
	actorIsAField := slices.ContainsFunc(k.Fields, func(f Field) bool { return f.Name == k.Actor })
	namesAUser := slices.ContainsFunc(k.Keys, func(key KeyField) bool { return key.Names == AUser })
	outsidePath := func(key KeyField) bool { return !strings.Contains(k.Path, "{"+key.Name+"}") }
	switch {
	case k.Name == "" || k.Plural == "":
		return errors.New("needs a Name and a Plural")
	case len(k.Keys) == 0 || len(k.Keys) > len(Key{}.IDs):
		return errors.New("needs one or two Keys")
	case slices.ContainsFunc(k.Keys, func(key KeyField) bool { return key.Names == 0 }):
		return errors.New("must say what each key Names, or erasure would miss it")
	case (namesAUser || k.Actor != "") && !actorIsAKey && !actorIsAField:
		return errors.New("needs an Actor: a key that names a user, or a field")
	case k.Writer == 0:
		return errors.New("needs a Writer")
	case k.Writer != ByScene && slices.ContainsFunc(k.Keys, outsidePath):
		return errors.New("needs a Path with a variable for each key")
	case k.InBatch && k.Writer != ByViewer && k.Writer != ByBackend:
		return errors.New("cannot be InBatch, which would let a backend write it")
	case k.Writer == ByViewer && actor != 0:
		return errors.New("is written by viewers, so its first key must be its Actor")
	case k.Writer == ByViewer && len(k.Keys) == 2 && k.Limit == 0:
		return errors.New("is written by viewers, so it needs a Limit")
	case k.Cached == 0:
		return errors.New("must say where it is Cached")
	case k.Cached == WithActor && !actorIsAKey || k.Cached == WithBothUsers && !k.TiesTwoUsers():
		return errors.New("is Cached with users whom its keys do not name")
	}
	return nil
}
