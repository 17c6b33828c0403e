package tuning

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"twinfeed/feed"
)

// Patch applies a JSON merge patch to a copy of base and validates the result. A null restores the default.
func Patch(base *Config, mergePatch []byte) (*Config, error) {
	if err := checkShape(mergePatch); err != nil {
		return nil, err
	}
	config, err := overlay(base, mergePatch)
	if err == nil {
		err = config.Validate()
	}
	if err != nil {
		return nil, err
	}
	return config, nil
}

// overlay is Patch without the checks, for what is stored. Another release may have stored it, with other settings.
func overlay(base *Config, mergePatch []byte) (*Config, error) {
	document, err := json.Marshal(base)
	if err == nil {
		document, err = jsonpatch.MergePatch(document, mergePatch)
	}
	config := Default()
	if err == nil {
		err = json.Unmarshal(document, config)
	}
	if err != nil {
		return nil, fmt.Errorf("apply a config patch: %w", err)
	}
	return config, nil
}

// checkShape refuses unknown members and values of the wrong type.
func checkShape(mergePatch []byte) error {
	if jsontext.Value(mergePatch).Kind() != '{' {
		return feed.Invalid("config", "must be a JSON object")
	}
	err := json.Unmarshal(mergePatch, new(Config), json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return feed.Invalid("config", "is not valid JSON: %v", err)
	}
	path := cmp.Or(strings.Join(slices.Collect(wrong.JSONPointer.Tokens()), "."), "config")
	if errors.Is(err, json.ErrUnknownName) {
		return feed.Invalid(path, "is not a setting")
	}
	return feed.Invalid(path, "must be a JSON %s within its range", typeNames[wrong.GoType.Kind()])
}
