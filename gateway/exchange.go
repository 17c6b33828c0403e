package gateway

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gorilla/mux"

	"twinfeed/feed"
	"twinfeed/gateway/auth"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/serving/paging"
)

// exchange is one request and its answer.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	start  time.Time
	caller *auth.Caller
	// holder names a viewer or a guest's address, for their share of each limit. It is empty for backends.
	holder string
	query  url.Values
	body   []byte
	status int
	// declared is set for a feed that operators declared. The request has then passed the fence.
	declared *declaredFeed
	// place is set while the request counts among those being served.
	place *limits
	// Header values, kept here to spare their allocation.
	requestID, contentLength [1]string
}

var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	// A cache in between would outlive a block.
	noStore = []string{"no-store"}
)

// parseQuery refuses a parameter that the route does not know, since ignoring a misspelt filter would show what was not asked for.
func (x *exchange) parseQuery(route *route) (err error) {
	if x.r.URL.RawQuery == "" || route.ignoresQuery {
		return nil
	}
	if x.query, err = url.ParseQuery(x.r.URL.RawQuery); err != nil {
		return feed.Invalid("query", "is not valid: %v", err)
	}
	if err := x.checkNamedViewer(); err != nil {
		return err
	}
	return x.checkParameters(route)
}

func (x *exchange) checkParameters(route *route) error {
	for name, values := range x.query {
		if !slices.Contains(route.parameters, name) {
			return feed.Invalid(name, "is not a parameter of this route (known: %s)", cmp.Or(strings.Join(route.parameters, ", "), "none"))
		}
		for _, value := range values {
			if !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
				return feed.Invalid(name, "must be valid UTF-8 without the NUL character")
			}
		}
	}
	return nil
}

// checkNamedViewer checks that the caller may act for the user in the query, whatever else is wrong with it.
func (x *exchange) checkNamedViewer() error {
	named := x.query["viewer"]
	switch {
	case len(named) > 1:
		// A backend that adds the viewer to an app's own query must not end up acting for one that the app named.
		return feed.Invalid("viewer", "may be given once")
	case len(named) == 0 || named[0] == "":
		return nil
	default:
		return x.actsFor(named[0])
	}
}

// pathID returns a path variable that holds an id.
func (x *exchange) pathID(name string) (string, error) {
	id, err := url.PathUnescape(mux.Vars(x.r)[name])
	if err == nil {
		err = ingest.CheckID(id)
	}
	return id, ingest.Blame(name, err)
}

// queryID returns a parameter that holds an id, or is left out.
func (x *exchange) queryID(name string) (string, error) {
	id := x.query.Get(name)
	if id == "" {
		return "", nil
	}
	return id, ingest.Blame(name, ingest.CheckID(id))
}

func (x *exchange) limit() (int, error) {
	given := x.query.Get("limit")
	if given == "" {
		return paging.DefaultLimit, nil
	}
	limit, err := strconv.Atoi(given)
	if err != nil || limit < 1 || limit > paging.MaxLimit {
		return 0, feed.Invalid("limit", "must be a whole number from 1 to %d", paging.MaxLimit)
	}
	return limit, nil
}

// actsFor checks that the caller may do what that user does.
func (x *exchange) actsFor(user string) error {
	switch {
	case x.caller.Role >= auth.Backend || x.caller.User == user:
		return nil
	case x.caller.Role == auth.Guest:
		return feed.ErrUnauthenticated
	default:
		return fmt.Errorf("%w: it belongs to another user", feed.ErrForbidden)
	}
}

// viewer is the user for whom the request is made. It is empty for a guest.
func (x *exchange) viewer() (string, error) {
	named, err := x.queryID("viewer")
	switch {
	case err != nil:
		return "", err
	case named != "":
		return named, nil // parseQuery has checked the caller.
	case x.caller.Role >= auth.Backend:
		return "", feed.Invalid("viewer", "is required with a backend or admin token")
	default:
		return x.caller.User, nil
	}
}

// object returns the body, taking none for an empty object.
func (x *exchange) object() []byte {
	if len(bytes.TrimSpace(x.body)) == 0 {
		return []byte("{}")
	}
	return x.body
}

// decode reads the body into a struct, and refuses members that it does not have.
func (x *exchange) decode(into any) error {
	body := x.object()
	if jsontext.Value(body).Kind() != '{' {
		return feed.Invalid("body", "must be a JSON object")
	}
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		field := strings.ReplaceAll(string(wrong.JSONPointer)[1:], "/", ".")
		if errors.Is(err, json.ErrUnknownName) {
			return feed.Invalid(field, "is not a known field")
		}
		return feed.Invalid(field, "has a value of the wrong type")
	}
	if err != nil {
		return feed.Invalid("body", "is not valid JSON: %v", err)
	}
	return nil
}

// json answers with a value.
func (x *exchange) json(status int, value any) error {
	body, err := json.Marshal(value, json.Deterministic(true), jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		x.send(status, jsonType, body)
	}
	return err
}

func (x *exchange) send(status int, contentType []string, body []byte) {
	x.contentLength[0] = strconv.Itoa(len(body))
	header := x.w.Header()
	header["Content-Type"], header["Content-Length"], header["Cache-Control"] = contentType, x.contentLength[:], noStore
	x.status = status
	// Before the write, which a slow client can hold up.
	x.leave()
	cork(x.r, len(body))
	x.w.WriteHeader(status)
	_, _ = x.w.Write(body) // If the client has gone there is nobody to tell.
}

func (x *exchange) noContent() error {
	x.status = http.StatusNoContent
	x.w.WriteHeader(x.status)
	return nil
}
