package demo

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"
)

// The API's limits on one request.
const (
	operationsPerBatch = 1000
	eventsPerBatch     = 100
)

// Send writes the community to the server at baseURL as a backend would, then has the server
// compute its counts and models. It needs an admin token, and is safe to repeat.
func (c *Community) Send(ctx context.Context, baseURL, token string, progress io.Writer) error {
	api := client{baseURL: baseURL, token: token}
	_, _ = fmt.Fprintf(progress, "Writing a generated community: %d users, in %d facts\n", len(c.Users), len(c.operations))
	for batch := range slices.Chunk(c.operations, operationsPerBatch) {
		if err := api.post(ctx, "/api/batch", record{"operations": batch}); err != nil {
			return err
		}
	}
	_, _ = fmt.Fprintf(progress, "Writing %d events\n", len(c.events))
	err := together(ctx, slices.Chunk(c.events, eventsPerBatch), func(ctx context.Context, batch []record) error {
		return api.post(ctx, "/api/events", record{"events": batch})
	})
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintln(progress, "Computing counts, Hot and each user's For You")
	if err := api.post(ctx, "/api/admin/jobs/run", record{}); err != nil {
		return err
	}
	// Otherwise each user's first page would be the fallback, which knows nothing of their tastes.
	return together(ctx, slices.Values(c.Users), func(ctx context.Context, user *User) error {
		return api.post(ctx, "/api/admin/rebuild", record{"viewer": user.ID, "scene": "for-you"})
	})
}

// together sends a few at a time, which lets the server share their commits.
func together[T any](ctx context.Context, items iter.Seq[T], send func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for item := range items {
		group.Go(func() error { return send(ctx, item) })
	}
	return group.Wait()
}

type client struct {
	baseURL, token string
}

func (c client) post(ctx context.Context, path string, body record) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.baseURL+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil || response.StatusCode == http.StatusNoContent:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("POST %s: %s: %s", path, response.Status, text)
	}
	var answer struct {
		Rejected []record `json:"rejected"`
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return fmt.Errorf("POST %s: %w", path, err)
	}
	if len(answer.Rejected) > 0 {
		return fmt.Errorf("POST %s rejected %d, the first with %v", path, len(answer.Rejected), answer.Rejected[0])
	}
	return nil
}
