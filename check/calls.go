package check

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"
)

const retryPause = 100 * time.Millisecond

type object = map[string]any

func (r *run) send(ctx context.Context, method, url string, body []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+r.BackendToken)
	response, err := r.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// call tries gateways until one gives an answer other than "not now", which must be 200 or one of also.
// It is never cut short, since a write in doubt would leave the world unknown.
func (r *run) call(method, path string, body any, also ...int) (status int, answer []byte, _ *Finding) {
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // It holds strings, numbers and flags.
	}
	for first := time.Now(); ; time.Sleep(retryPause) {
		gateway, start := r.Gateways[rand.IntN(len(r.Gateways))], time.Now()
		status, answer, err := r.send(context.Background(), method, gateway+path, content)
		switch took := time.Since(start); {
		case err == nil && took > r.SlowAfter:
			return 0, nil, found(Slow, "%s %.80s on %s took %v to answer %d", method, path, gateway, took.Round(time.Millisecond), status)
		case err == nil && (status == http.StatusOK || slices.Contains(also, status)):
			return status, answer, nil
		case err == nil && status != http.StatusServiceUnavailable && status != http.StatusTooManyRequests:
			return 0, nil, found(BadAnswer, "%s %.80s on %s answered %d %.200s", method, path, gateway, status, answer)
		case time.Since(first) > r.Patience:
			return 0, nil, found(NoRecovery, "%s %.80s still fails after %v: %d %.200s %v", method, path, r.Patience, status, answer, err)
		}
		r.refusals.Add(1)
	}
}

// submit sends a batch or events, all of which must be accepted.
func (r *run) submit(path, member string, entries ...object) *Finding {
	_, answer, finding := r.call(http.MethodPost, path, object{member: entries})
	if finding != nil {
		return finding
	}
	var outcomes struct {
		Accepted int `json:"accepted"`
	}
	if json.Unmarshal(answer, &outcomes) != nil || outcomes.Accepted != len(entries) {
		return found(BadAnswer, "valid %s were answered with %.300s", member, answer)
	}
	r.writes.Add(int64(len(entries)))
	return nil
}
