package gateway

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"twinfeed/control/cache"
	"twinfeed/control/controltest"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/scenes"
	"twinfeed/services/serving/scene"
	"twinfeed/telemetry"
)

func loadReference(t *testing.T) *openapi3.T {
	t.Helper()
	reference, err := openapi3.NewLoader().LoadFromData(OpenAPI)
	if err == nil {
		err = reference.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return reference
}

func sameSet(t *testing.T, what string, got, want []string) {
	t.Helper()
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		t.Errorf("%s: the reference has %q, want %q", what, got, want)
	}
}

func TestTheReferenceHasExactlyTheRoutesAndTheirParameters(t *testing.T) {
	documented := map[string][]string{}
	for path, item := range loadReference(t).Paths.Map() {
		for method, operation := range item.Operations() {
			var names []string
			for _, parameter := range slices.Concat(item.Parameters, operation.Parameters) {
				if parameter.Value.In == openapi3.ParameterInQuery {
					names = append(names, parameter.Value.Name)
				}
			}
			documented[method+" "+path] = names
		}
	}
	var served []string
	store, metrics := controltest.Open(t, feed.Now), telemetry.New()
	all, err := scenes.New(scenes.Parts{Store: store, Reader: &scene.Reader{}, Cache: cache.New(t.Context(), store, 1<<20, metrics), Metrics: metrics})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range (&Gateway{Scenes: all.Set}).routes() {
		name := r.method + " " + r.path
		served = append(served, name)
		sameSet(t, name, documented[name], r.parameters)
	}
	sameSet(t, "routes", slices.Collect(maps.Keys(documented)), served)
}

// schemaNamed finds a fact's schema, such as MutedWordWrite.
func schemaNamed(t *testing.T, reference *openapi3.T, fact *feed.Kind, suffix string) *openapi3.Schema {
	t.Helper()
	name := strings.ToUpper(fact.Name[:1]) + fact.Name[1:] + suffix
	if reference.Components.Schemas[name] == nil {
		t.Fatalf("the reference has no %s", name)
	}
	return reference.Components.Schemas[name].Value
}

func membersOf(fact *feed.Kind, more ...string) []string {
	names := slices.Concat(fact.KeyNames(), more)
	for _, field := range fact.Fields {
		names = append(names, field.Name)
	}
	return names
}

func TestAWriteSchemaHasItsFactsFieldsAndEachMayBeNull(t *testing.T) {
	reference := loadReference(t)
	for _, fact := range feed.Kinds {
		if fact.Path == "" {
			continue
		}
		write := schemaNamed(t, reference, fact, "Write")
		sameSet(t, fact.Name, slices.Collect(maps.Keys(write.Properties)), membersOf(fact, "version"))
		sameSet(t, fact.Name+", required", write.Required, nil)
		for _, field := range fact.Fields {
			property := write.Properties[field.Name].Value
			if !property.Nullable || property.Enum != nil && !slices.Contains(property.Enum, nil) {
				t.Errorf("%s.%s cannot be reset", fact.Name, field.Name)
			}
			if property.Extensions["x-omitempty"] != true {
				t.Errorf("%s.%s lacks x-omitempty, so a Go client would reset it in every write", fact.Name, field.Name)
			}
			sameSet(t, fact.Name+"."+field.Name, choicesOf(property), field.Choices)
		}
	}
}

func choicesOf(schema *openapi3.Schema) (choices []string) {
	if schema.Items != nil {
		return choicesOf(schema.Items.Value)
	}
	for _, choice := range schema.Enum {
		if choice != nil {
			choices = append(choices, choice.(string))
		}
	}
	return choices
}

func TestAnOperationIsAWriteWithItsTypeAndKeys(t *testing.T) {
	reference := loadReference(t)
	inBatch := slices.DeleteFunc(slices.Clone(feed.Kinds), func(kind *feed.Kind) bool { return !kind.InBatch })
	union := reference.Components.Schemas["Operation"].Value
	if len(union.OneOf) != len(inBatch) {
		t.Errorf("%d kinds of operation, want %d", len(union.OneOf), len(inBatch))
	}
	for _, fact := range inBatch {
		operation := schemaNamed(t, reference, fact, "Operation")
		sameSet(t, fact.Name, slices.Collect(maps.Keys(operation.Properties)), membersOf(fact, "version", "type", "delete"))
		sameSet(t, fact.Name+", required", operation.Required, append([]string{"type"}, fact.KeyNames()...))
		for name, property := range schemaNamed(t, reference, fact, "Write").Properties {
			inPut, _ := json.Marshal(property)
			inBatch, _ := json.Marshal(operation.Properties[name])
			if !bytes.Equal(inPut, inBatch) {
				t.Errorf("%s.%s is %s in a PUT and %s in a batch", fact.Name, name, inPut, inBatch)
			}
		}
	}
}

// A generated client sends a default for each field that its caller left out.
func TestNoRequestBodyHasADefault(t *testing.T) {
	var check func(where string, schema *openapi3.SchemaRef)
	check = func(where string, schema *openapi3.SchemaRef) {
		if schema == nil {
			return
		}
		if schema.Value.Default != nil {
			t.Errorf("%s has a default", where)
		}
		for name, property := range schema.Value.Properties {
			check(where+"."+name, property)
		}
		for _, part := range slices.Concat(schema.Value.OneOf, schema.Value.AllOf, openapi3.SchemaRefs{schema.Value.Items}) {
			check(where, part)
		}
	}
	for _, item := range loadReference(t).Paths.Map() {
		for _, operation := range item.Operations() {
			if operation.RequestBody != nil {
				check(operation.OperationID, operation.RequestBody.Value.Content.Get("application/json").Schema)
			}
		}
	}
}

func TestTheReferenceAndTheServerAgreeOnWrites(t *testing.T) {
	reference := loadReference(t)
	bodyOf := func(operation *openapi3.Operation) *openapi3.Schema {
		return operation.RequestBody.Value.Content.Get("application/json").Schema.Value
	}
	for _, tc := range []struct {
		path, keys, fields string
		valid              bool
	}{
		{"/api/posts/{id}", `"type":"post","id":"p"`, `"text":"fixed","version":2`, true},
		{"/api/posts/{id}", `"type":"post","id":"p"`, `"audience":null,"tags":null,"media":null,"baseCounts":null,"communityId":null,"data":null`, true},
		{"/api/posts/{id}", `"type":"post","id":"p"`, `"authorId":"ann","publishedAt":"2024-01-01T00:00:00Z","media":[{"url":"u"}],"baseCounts":{"likes":1},"data":[1]`, true},
		{"/api/posts/{id}", `"type":"post","id":"p"`, `"audience":"friends"`, false},
		{"/api/posts/{id}", `"type":"post","id":"p"`, `"visibility":"self"`, false},
		{"/api/users/{id}", `"type":"user","id":"ann"`, `"name":"Ann","private":null`, true},
		{"/api/users/{id}", `"type":"user","id":"ann"`, `"text":"x"`, false},
		{"/api/users/{userId}/settings", `"type":"settings","userId":"bo"`, `"interests":["go"],"languages":null`, true},
		{"/api/users/{userId}/follows/{targetId}", `"type":"follow","userId":"bo","targetId":"ann"`, `"maxPerDay":null,"reposts":false`, true},
		{"/api/users/{userId}/follows/{targetId}", `"type":"follow","userId":"bo","targetId":"ann"`, `"maxPerDay":0`, false},
		{"/api/users/{userId}/blocks/{targetId}", `"type":"block","userId":"bo","targetId":"ann"`, `"version":1`, true},
		{"/api/users/{userId}/mutes/{targetId}", `"type":"mute","userId":"bo","targetId":"ann"`, `"until":null,"scenes":["hot"]`, true},
		{"/api/users/{userId}/muted-words/{word}", `"type":"mutedWord","userId":"bo","word":"w"`, `"scenes":null`, true},
		{"/api/communities/{id}", `"type":"community","id":"c"`, `"private":true`, true},
		{"/api/communities/{communityId}/members/{userId}", `"type":"member","communityId":"c","userId":"bo"`, `"version":1`, true},
	} {
		operation := "{" + tc.keys + "," + tc.fields + "}"
		_, byServer := ingest.Operation([]byte(operation))
		for judge, err := range map[string]error{
			"the server":       byServer,
			"the PUT schema":   validate(t, bodyOf(reference.Paths.Value(tc.path).Put), "{"+tc.fields+"}"),
			"the batch schema": validate(t, bodyOf(reference.Paths.Value("/api/batch").Post), `{"operations":[`+operation+`]}`),
		} {
			if (err == nil) != tc.valid {
				t.Errorf("%s: %s says %.200v, want valid = %v", operation, judge, err, tc.valid)
			}
		}
	}
}

func validate(t *testing.T, schema *openapi3.Schema, body string) error {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		t.Fatal(err)
	}
	return schema.VisitJSON(value)
}
