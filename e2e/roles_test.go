package e2e

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"twinfeed/app"
	. "twinfeed/e2e/harness"
)

// access is how a route answers each caller. A route is about the user bo wherever it names one.
type access struct {
	noToken, guest int
	// own is bo, and other is another viewer. A provider's token is answered as they are, whatever scopes it claims.
	own, other     int
	backend, admin int
}

// served is any answer that shows that the caller was let in.
const served = 0

var (
	forAll       = access{served, served, served, served, served, served}
	forGuests    = access{401, served, served, served, served, served}
	forTheReader = access{401, served, served, 403, served, served}
	forTheUser   = access{401, 401, served, 403, served, served}
	forBackends  = access{401, 401, 403, 403, served, served}
	forOperators = access{401, 401, 403, 403, 403, served}
)

var accessOf = map[string]access{
	"GET /healthz":             forAll,
	"GET /readyz":              forAll,
	"GET /api/openapi.yaml":    forAll,
	"POST /api/client-reports": forGuests,

	"GET /api/feed/for-you":          forTheReader,
	"POST /api/feed/for-you/refresh": forTheReader,
	"GET /api/feed/for-you/status":   forTheReader,
	"GET /api/feed/hot":              forTheReader,
	"GET /api/feed/latest":           forTheReader,
	"GET /api/cards":                 forTheReader,
	"GET /api/feed/list":             forTheReader,
	"GET /api/feed/{name}":           forTheReader,
	"POST /api/feed/{name}/refresh":  forTheReader,
	"GET /api/feed/{name}/status":    forTheReader,
	"GET /api/posts/{id}/replies":    forTheReader,
	"GET /api/posts/{id}/thread":     forTheReader,
	"GET /api/posts/{id}/quotes":     forTheReader,
	"GET /api/posts/{id}/similar":    forTheReader,
	"POST /api/rank":                 forTheReader,
	"GET /api/suggestions/people":    forTheReader,
	"GET /api/trending/tags":         forTheReader,
	"GET /api/posts/{id}/likers":     forTheReader,
	"GET /api/posts/{id}/reposters":  forTheReader,
	"GET /api/people/{id}":           forTheReader,
	"GET /api/people/{id}/followers": forTheReader,
	"GET /api/people/{id}/following": forTheReader,
	"POST /api/events":               forTheReader,

	"GET /api/feed/following":          forTheUser,
	"POST /api/feed/following/refresh": forTheUser,
	"GET /api/feed/following/status":   forTheUser,
	"GET /api/feed/following/marker":   forTheUser,
	"PUT /api/feed/following/marker":   forTheUser,
	"GET /api/feed/stream":             forTheUser,
	"GET /api/feed/likes":              forTheUser,
	"GET /api/feed/collects":           forTheUser,
	"GET /api/feed/{name}/marker":      forTheUser,
	"PUT /api/feed/{name}/marker":      forTheUser,
	"GET /api/notifications":           forTheUser,
	"GET /api/notifications/marker":    forTheUser,
	"PUT /api/notifications/marker":    forTheUser,
	"GET /api/history":                 forTheUser,

	"PUT /api/users/{userId}/settings":               forTheUser,
	"DELETE /api/users/{userId}/settings":            forTheUser,
	"GET /api/users/{userId}/settings":               forTheUser,
	"PUT /api/users/{userId}/mutes/{targetId}":       forTheUser,
	"DELETE /api/users/{userId}/mutes/{targetId}":    forTheUser,
	"GET /api/users/{userId}/mutes/{targetId}":       forTheUser,
	"GET /api/users/{userId}/mutes":                  forTheUser,
	"PUT /api/users/{userId}/muted-words/{word}":     forTheUser,
	"DELETE /api/users/{userId}/muted-words/{word}":  forTheUser,
	"GET /api/users/{userId}/muted-words/{word}":     forTheUser,
	"GET /api/users/{userId}/muted-words":            forTheUser,
	"PUT /api/users/{userId}/followed-tags/{tag}":    forTheUser,
	"DELETE /api/users/{userId}/followed-tags/{tag}": forTheUser,
	"GET /api/users/{userId}/followed-tags/{tag}":    forTheUser,
	"GET /api/users/{userId}/followed-tags":          forTheUser,
	"PUT /api/users/{userId}/lists/{id}":             forTheUser,
	"DELETE /api/users/{userId}/lists/{id}":          forTheUser,
	"GET /api/users/{userId}/lists/{id}":             forTheUser,
	"GET /api/users/{userId}/lists":                  forTheUser,

	// The backend approves follows and members, so a viewer who could write their own would open private accounts and communities.
	"PUT /api/users/{userId}/follows/{targetId}":             forBackends,
	"DELETE /api/users/{userId}/follows/{targetId}":          forBackends,
	"GET /api/users/{userId}/follows/{targetId}":             forBackends,
	"GET /api/users/{userId}/follows":                        forBackends,
	"PUT /api/communities/{communityId}/members/{userId}":    forBackends,
	"DELETE /api/communities/{communityId}/members/{userId}": forBackends,
	"GET /api/communities/{communityId}/members/{userId}":    forBackends,
	"GET /api/communities/{communityId}/members":             forBackends,

	"POST /api/batch": forBackends,
	"PUT /api/users/{userId}/blocks/{targetId}":    forBackends,
	"DELETE /api/users/{userId}/blocks/{targetId}": forBackends,
	"GET /api/users/{userId}/blocks/{targetId}":    forBackends,
	"GET /api/users/{userId}/blocks":               forBackends,
	"PUT /api/users/{id}":                          forBackends,
	"DELETE /api/users/{id}":                       forBackends,
	"GET /api/users/{id}":                          forBackends,
	"GET /api/users":                               forBackends,
	"PUT /api/posts/{id}":                          forBackends,
	"DELETE /api/posts/{id}":                       forBackends,
	"GET /api/posts/{id}":                          forBackends,
	"GET /api/posts":                               forBackends,
	"PUT /api/communities/{id}":                    forBackends,
	"DELETE /api/communities/{id}":                 forBackends,
	"GET /api/communities/{id}":                    forBackends,
	"GET /api/communities":                         forBackends,

	"PUT /api/admin/featured/{postId}":                 forOperators,
	"DELETE /api/admin/featured/{postId}":              forOperators,
	"GET /api/admin/featured/{postId}":                 forOperators,
	"GET /api/admin/featured":                          forOperators,
	"POST /api/admin/jobs/run":                         forOperators,
	"POST /api/admin/rebuild":                          forOperators,
	"GET /api/admin/explain":                           forOperators,
	"GET /api/admin/viewers/{id}":                      forOperators,
	"GET /api/admin/reports":                           forOperators,
	"GET /api/admin/training":                          forOperators,
	"GET /api/admin/stats":                             forOperators,
	"GET /api/admin/config":                            forOperators,
	"PATCH /api/admin/config":                          forOperators,
	"POST /api/admin/config/preview":                   forOperators,
	"GET /api/admin/config/settings":                   forOperators,
	"GET /api/admin/config/history":                    forOperators,
	"POST /api/admin/config/rollback":                  forOperators,
	"GET /api/admin/config/experiments":                forOperators,
	"PUT /api/admin/config/experiments/{name}":         forOperators,
	"DELETE /api/admin/config/experiments/{name}":      forOperators,
	"GET /api/admin/config/experiments/{name}":         forOperators,
	"GET /api/admin/config/experiments/{name}/results": forOperators,
}

// endpoint is an operation of the reference, which the gateway's own tests hold equal to its routes.
type endpoint struct {
	name, method, pattern string
	takesViewer           bool
}

func (e endpoint) pathFor(user string) string {
	return strings.NewReplacer("{id}", user, "{userId}", user, "{targetId}", "ann", "{", "", "}", "").Replace(e.pattern)
}

func endpoints(t *testing.T) (all []endpoint) {
	reference, err := Reference()
	if err != nil {
		t.Fatal(err)
	}
	for pattern, item := range reference.Paths.Map() {
		for method, operation := range item.Operations() {
			takesViewer := operation.Parameters.GetByInAndName("query", "viewer") != nil
			all = append(all, endpoint{method + " " + pattern, method, pattern, takesViewer})
		}
	}
	return all
}

// statusOf reads no body, since a stream's never ends.
func statusOf(t *testing.T, method, url, token string) int {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, nil)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

// startProvider returns the settings of a login provider, and a way to get its tokens, which claim every scope.
func startProvider(t *testing.T) (Option, func(user string) string) {
	public, private, _ := ed25519.GenerateKey(nil)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"k","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	t.Cleanup(provider.Close)
	trust := func(s *app.Settings) {
		s.Auth.JWKSURL, s.Auth.JWTIssuer, s.Auth.JWTAudience = provider.URL, "login", "feed"
	}
	return trust, func(user string) string {
		return signed(t, jwt.SigningMethodEdDSA, private, Op{"sub": user, "iss": "login", "aud": "feed", "exp": inAnHour(), "scope": "twinfeed:admin twinfeed:backend"})
	}
}

func TestEveryRouteAnswersEachRoleAsTheTableSays(t *testing.T) {
	t.Parallel()
	trustProvider, providerToken := startProvider(t)
	closed := Start(t, trustProvider)
	open := closed.Peer(func(s *app.Settings) { s.Gateway.Guests = true })
	all := endpoints(t)
	same(t, "the number of rows", len(accessOf), len(all))
	for i, e := range all {
		want, listed := accessOf[e.name]
		if !listed {
			t.Errorf("%s has no row in accessOf", e.name)
			continue
		}
		// Each route gets a user of its own, since one route deletes its user.
		bo := fmt.Sprint("bo", i)
		path := e.pathFor(bo)
		forBo, guestForBo := path, want.guest
		if e.takesViewer {
			forBo, guestForBo = path+"?viewer="+bo, http.StatusUnauthorized
		}
		for _, call := range []struct {
			caller, url, token string
			want               int
		}{
			{"no token, with guests off", closed.URL + path, "", want.noToken},
			{"a guest", open.URL + path, "", want.guest},
			{"a guest who names the user", open.URL + forBo, "", guestForBo},
			{"the user", open.URL + path, Token(bo), want.own},
			{"the user, by name", open.URL + forBo, Token(bo), want.own},
			{"another viewer", open.URL + forBo, Token("cy"), want.other},
			{"the user, from the provider", open.URL + forBo, providerToken(bo), want.own},
			{"another viewer, from the provider", open.URL + forBo, providerToken("cy"), want.other},
			{"the backend", open.URL + forBo, Backend, want.backend},
			{"an operator", open.URL + forBo, Admin, want.admin},
		} {
			status := statusOf(t, e.method, call.url, call.token)
			if verdictOf(status) != call.want {
				t.Errorf("%s, called by %s: got %d, want %d (0 is served)", e.name, call.caller, status, call.want)
			}
		}
	}
}

// verdictOf counts as served what only a handler answers: the calls have no body, and most name nothing that exists.
func verdictOf(status int) int {
	switch status {
	case http.StatusOK, http.StatusNoContent, http.StatusBadRequest, http.StatusNotFound, http.StatusConflict:
		return served
	default:
		return status
	}
}
