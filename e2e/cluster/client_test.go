//go:build cluster

package cluster

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

type object = map[string]any

type page struct {
	Items []struct {
		PostID string `json:"postId"`
	} `json:"items"`
	NextCursor string   `json:"nextCursor"`
	Condition  string   `json:"condition"`
	Degraded   []string `json:"degraded"`
}

func (p page) postIDs() (ids []string) {
	for _, item := range p.Items {
		ids = append(ids, item.PostID)
	}
	return ids
}

func send(ctx context.Context, method, address, token string, body any) (status int, answer []byte, err error) {
	var encoded []byte
	if body != nil {
		if encoded, err = json.Marshal(body); err != nil {
			return 0, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(encoded))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// call asks the next gateway in turn, and the one after that on a 503. Any other failure is an error.
func (f *fleet) call(method, path string, body, result any) error {
	ctx, cancel := context.WithTimeout(f.Context(), patience)
	defer cancel()
	for {
		gateway := f.gateways[int(f.turn.Add(1))%len(f.gateways)]
		status, answer, err := send(ctx, method, "http://"+gateway.address()+path, f.tokenFor(path), body)
		f.expectNoSecret("the answer to "+path, string(answer))
		switch {
		case err != nil:
			return fmt.Errorf("%s %s: %w", method, path, err)
		case status == http.StatusServiceUnavailable:
			f.refused.Add(1)
			time.Sleep(200 * time.Millisecond)
		case status != http.StatusOK && status != http.StatusNoContent:
			return fmt.Errorf("%s %s: %d %s", method, path, status, answer)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(answer, result)
		}
	}
}

// submit posts operations or events, none of which may be rejected.
func (f *fleet) submit(path, field string, records ...object) error {
	var answer struct {
		Rejected []object `json:"rejected"`
	}
	if err := f.call(http.MethodPost, path, object{field: records}, &answer); err != nil || len(answer.Rejected) == 0 {
		return err
	}
	return fmt.Errorf("%s rejected %v", path, answer.Rejected)
}

func (f *fleet) write(operations ...object) error {
	return f.submit("/api/batch", "operations", operations...)
}

// following refreshes the viewer's feed and reads it to the end.
func (f *fleet) following(viewer string) (ids []string, err error) {
	query := "?limit=7&viewer=" + viewer
	method, path := http.MethodPost, "/api/feed/following/refresh"+query
	for {
		var p page
		if err := f.call(method, path, nil, &p); err != nil {
			return nil, err
		}
		if ids = append(ids, p.postIDs()...); p.NextCursor == "" {
			return ids, nil
		}
		method, path = http.MethodGet, "/api/feed/following"+query+"&cursor="+url.QueryEscape(p.NextCursor)
	}
}
