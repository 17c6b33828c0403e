// This program uses the client that oapi-codegen writes into client.go.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
)

func main() {
	ctx := context.Background()
	client := must(NewClientWithResponses(os.Getenv("FEED_URL"), WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+os.Getenv("FEED_TOKEN"))
		return nil
	})))
	must(client.PutPostWithResponse(ctx, "p", nil, PostWrite{Text: new("new")}))
	must(client.PutUserWithResponse(ctx, "ann", nil, UserWrite{Name: new("Ann")}))
	cards := must(client.CardsWithResponse(ctx, &CardsParams{Viewer: new("ann"), Id: &[]string{"p"}}))
	fmt.Println(cards.JSON200.Items[0].Post.Text)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
