package auth

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"

	"twinfeed/feed"
)

const (
	fetchTimeout = 1500 * time.Millisecond
	// fetchPause keeps tokens with made-up key ids from turning into requests to the provider.
	fetchPause = time.Second
	keysLife   = 5 * time.Minute
)

// keySet holds a login provider's keys. It fetches them itself, because the library's own refresh reports an outage
// as an unknown key, and a 401 makes apps sign their users out.
type keySet struct {
	url     string
	fetches singleflight.Group
	last    atomic.Pointer[fetched]
}

type fetched struct {
	at time.Time
	// keys are those of the last fetch that worked.
	keys keyfunc.Keyfunc
	err  error
}

func (s *keySet) key(ctx context.Context, token *jwt.Token) (any, error) {
	last := s.last.Load()
	key, err := last.find(ctx, token)
	switch {
	case err == nil && time.Since(last.at) > keysLife:
		s.fetches.DoChan("", s.fetch)
	case err != nil && (last == nil || time.Since(last.at) > fetchPause):
		<-s.fetches.DoChan("", s.fetch)
		last = s.last.Load()
		key, err = last.find(ctx, token)
	}
	if err != nil && last.err != nil {
		return nil, &feed.DependencyError{Dependency: feed.JWKS, Err: last.err}
	}
	return key, err
}

func (f *fetched) find(ctx context.Context, token *jwt.Token) (any, error) {
	if f == nil || f.keys == nil {
		return nil, errors.New("no keys were fetched")
	}
	return f.keys.KeyfuncCtx(ctx)(token)
}

func (s *keySet) fetch() (any, error) {
	next := &fetched{}
	storage, err := jwkset.NewStorageFromHTTP(s.url, jwkset.HTTPClientStorageOptions{HTTPTimeout: fetchTimeout})
	if err == nil {
		next.keys, err = keyfunc.New(keyfunc.Options{Storage: storage})
	}
	if last := s.last.Load(); err != nil && last != nil {
		next.keys = last.keys
	}
	next.at, next.err = time.Now(), err
	s.last.Store(next)
	return next, nil
}
