package facts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"slices"
	"strconv"

	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// unnamedPerStep is small, since each row is a whole list or post.
const unnamedPerStep = 50

// namingField is the field in which a kind of fact names other people.
var namingField = map[*feed.Kind]string{feed.KindList: "members", feed.KindPost: "mentions"}

func (s *Store) dropFromLists(user string) pg.Step {
	return s.unname(user, feed.KindList, queries.ListsHolding, user)
}

func (s *Store) dropFromMentions(user string) pg.Step {
	return s.unname(user, feed.KindPost, queries.PostsMentioning, feed.MentionTopic(user))
}

// unname takes an erased user out of a field of other people's facts. The query gives their keys and fields.
func (s *Store) unname(user string, kind *feed.Kind, query, argument string) pg.Step {
	field := namingField[kind]
	return func(ctx context.Context) (int64, error) {
		var writes []feed.Write
		var stored []byte
		key := feed.Key{Kind: kind}
		scans := append([]any{&key.IDs[0], &key.IDs[1]}[:len(kind.Keys)], &stored)
		err := s.db.EachRow(ctx, query, []any{argument, unnamedPerStep}, scans, func() error {
			fields, err := without(stored, field, func(id string) bool { return id == user })
			writes = append(writes, feed.Write{Key: key, Fields: feed.Fields{field: fields[field]}})
			return err
		})
		if err != nil || len(writes) == 0 {
			return 0, err
		}
		refusals, err := s.WriteInBulk(ctx, writes)
		return int64(len(writes)), cmp.Or(err, errors.Join(refusals...))
	}
}

// without decodes stored fields, and takes some of the users out of one of them.
func without(stored []byte, field string, gone func(user string) bool) (fields feed.Fields, err error) {
	if err := json.Unmarshal(stored, &fields); err != nil || fields[field] == nil {
		return fields, err
	}
	var users []string
	if err := json.Unmarshal(fields[field], &users); err != nil || !slices.ContainsFunc(users, gone) {
		return fields, err
	}
	fields[field], err = json.Marshal(slices.DeleteFunc(users, gone))
	return fields, err
}

// unnaming makes an export's visit leave out the users who wait to be erased, as their erasure will.
func unnaming(ctx context.Context, s pg.Snapshot, kind *feed.Kind, visit func(*Fact) error) (func(*Fact) error, error) {
	field := namingField[kind]
	if field == "" {
		return visit, nil
	}
	waiting := map[string]bool{}
	var user string
	err := s.EachRow(ctx, queries.UsersToErase, []any{&user}, func() error { waiting[user] = true; return nil })
	quotedField := []byte(strconv.Quote(field))
	return func(fact *Fact) error {
		if len(waiting) == 0 || !bytes.Contains(fact.Fields, quotedField) {
			return visit(fact)
		}
		fields, err := without(fact.Fields, field, func(id string) bool { return waiting[id] })
		if err != nil {
			return err
		}
		fact.Fields, err = json.Marshal(fields, json.Deterministic(true))
		if err != nil {
			return err
		}
		return visit(fact)
	}, err
}
