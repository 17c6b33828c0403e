package gateway

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"time"

	"twinfeed/feed"
)

var errMethod = errors.New("this path does not take that method")

// problem is an error as RFC 9457 spells it.
type problem struct {
	Title      string          `json:"title"`
	Status     int             `json:"status"`
	Code       string          `json:"code"`
	Detail     string          `json:"detail"`
	Retryable  bool            `json:"retryable"`
	Field      string          `json:"field,omitzero"`
	Dependency feed.Dependency `json:"dependency,omitzero"`
}

var knownErrors = []struct {
	err    error
	status int
	code   string
}{
	{feed.ErrInvalidCursor, http.StatusBadRequest, "INVALID_CURSOR"},
	{feed.ErrUnauthenticated, http.StatusUnauthorized, "UNAUTHENTICATED"},
	{feed.ErrForbidden, http.StatusForbidden, "FORBIDDEN"},
	{feed.ErrNotFound, http.StatusNotFound, "NOT_FOUND"},
	{errMethod, http.StatusMethodNotAllowed, "METHOD_NOT_ALLOWED"},
	{feed.ErrPostDeleted, http.StatusConflict, "POST_DELETED"},
	{feed.ErrUserDeleted, http.StatusConflict, "USER_DELETED"},
	{feed.ErrCursorExpired, http.StatusGone, "CURSOR_EXPIRED"},
	{feed.ErrConfigChanged, http.StatusPreconditionFailed, "CONFIG_CHANGED"},
	{errTooLarge, http.StatusRequestEntityTooLarge, "TOO_LARGE"},
	{feed.ErrRateLimited, http.StatusTooManyRequests, "RATE_LIMITED"},
	{feed.ErrOverloaded, http.StatusServiceUnavailable, "OVERLOADED"},
}

// problemFor is the one place where an error becomes HTTP. The cause of an outage or a fault goes to the log, never to the caller.
func problemFor(err error) problem {
	if invalid, ok := errors.AsType[*feed.InvalidError](err); ok {
		return problem{Status: http.StatusBadRequest, Code: "INVALID_REQUEST", Detail: clip(invalid.Error()), Field: clip(invalid.Field)}
	}
	if down, ok := errors.AsType[*feed.DependencyError](err); ok {
		return problem{
			Status: http.StatusServiceUnavailable, Code: "DEPENDENCY_UNAVAILABLE", Dependency: down.Dependency,
			Detail: string(down.Dependency) + " is unavailable", Retryable: true,
		}
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return problem{Status: http.StatusServiceUnavailable, Code: "OVERLOADED", Detail: "the request was not served in time", Retryable: true}
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return problem{Status: known.status, Code: known.code, Detail: clip(err.Error()), Retryable: known.status >= http.StatusTooManyRequests}
		}
	}
	return problem{Status: http.StatusInternalServerError, Code: "INTERNAL", Detail: "the server failed; its log has the cause under this request's id"}
}

// clip keeps an answer small when it repeats the caller's input.
func clip(text string) string { return text[:min(len(text), 1000)] }

func (g *Gateway) refuse(x *exchange, route *route, err error) {
	p := problemFor(err)
	p.Title = http.StatusText(p.Status)
	switch {
	case x.r.Context().Err() != nil:
		// The client has gone, which is no failure of a store or of this server.
		const clientClosedRequest = 499
		defer func() { x.status = clientClosedRequest }()
	case p.Status == http.StatusInternalServerError:
		g.Log.Error("request failed", "route", route.method+" "+route.path, "requestId", x.requestID[0], "error", err)
	case p.Dependency != "" && g.lastOutage.Swap(time.Now().Unix()) != time.Now().Unix():
		g.Log.Warn("requests are failing", "route", route.method+" "+route.path, "requestId", x.requestID[0], "error", err)
	}
	if p.Retryable {
		x.w.Header().Set("Retry-After", "1")
	}
	if p.Status == http.StatusUnauthorized {
		x.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body, _ := json.Marshal(&p, jsontext.AllowInvalidUTF8(true)) // Strings and numbers always encode.
	if unread := x.body == nil && (x.r.ContentLength > smallBodyBytes || x.r.ContentLength < 0); unread {
		defer x.lingerForBody()()
	}
	x.send(p.Status, problemType, body)
}
