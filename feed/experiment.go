package feed

import "encoding/json/jsontext"

// ConfigVersion is the config as of one version. Version 0 is the defaults, and is not stored.
type ConfigVersion struct {
	Version int64  `json:"version"`
	At      Time   `json:"at"`
	Actor   string `json:"actor"`
	Note    string `json:"note"`
	// Overrides is a JSON object of the settings that operators have set.
	Overrides jsontext.Value `json:"overrides"`
}

// Experiment splits viewers among variants of the config. The first variant is the control.
type Experiment struct {
	Name      string `json:"name"`
	Note      string `json:"note"`
	Actor     string `json:"actor"`
	StartedAt Time   `json:"startedAt"`
	StoppedAt *Time  `json:"stoppedAt"`
	// EndsAt, if set, is when it stops by itself.
	EndsAt   *Time     `json:"endsAt,omitzero"`
	Variants []Variant `json:"variants"`
}

// Variant is a merge patch of the config, for a share of the viewers.
type Variant struct {
	Name  string         `json:"name"`
	Share float64        `json:"share"`
	Patch jsontext.Value `json:"patch,omitzero"`
}

// Label is how pages and events name the experiment's variant i.
func (e *Experiment) Label(i int) string { return e.Name + ":" + e.Variants[i].Name }
