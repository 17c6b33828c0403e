// Package capacity estimates the storage and cores that a workload needs, and which limit it meets first.
package capacity

import (
	"context"
	"math"
	"reflect"
	"strconv"

	"twinfeed/control/config"
	"twinfeed/control/stats"
	"twinfeed/feed"
	"twinfeed/services/operate/tuning"
)

// Source says where an input's value came from.
type Source string

// The sources.
const (
	Assumed  Source = "assumed"
	Measured Source = "this deployment"
	Given    Source = "flag"
)

// Inputs describe a workload, what its parts cost, and the largest Postgres to be had. Each is a flag.
// TestStorageCosts holds the default bytes against Postgres.
type Inputs struct {
	Users         float64 `name:"users" env:"-" default:"1000000" min:"1" max:"1e11" help:"Registered users."`
	ActiveShare   float64 `name:"active-share" env:"-" default:"0.2" min:"0.000001" max:"1" help:"Share of the users who come on a given day."`
	Follows       float64 `name:"follows" env:"-" default:"200" min:"0" max:"1e6" help:"Follows per user."`
	TopFollowers  float64 `name:"top-followers" env:"-" default:"100000" min:"0" max:"1e11" help:"Followers of the most followed user."`
	PostsPerDay   float64 `name:"posts-per-day" env:"-" default:"0.5" min:"0" max:"1e9" help:"Posts per active user and day."`
	Impressions   float64 `name:"impressions" env:"-" default:"100" min:"0" max:"1e9" help:"Impressions per active user and day."`
	Actions       float64 `name:"actions" env:"-" default:"10" min:"0" max:"1e9" help:"Other events per active user and day."`
	Visits        float64 `name:"visits" env:"-" default:"3" min:"0" max:"1e4" help:"Visits per active user and day."`
	PoolSize      float64 `name:"pool-size" env:"-" default:"150" min:"1" max:"1e6" help:"Posts in a For You pool."`
	KeptVersions  float64 `name:"kept-versions" env:"-" default:"2" min:"0" max:"1e4" help:"Superseded pools per active user that await the sweep."`
	RetentionDays float64 `name:"retention-days" env:"-" default:"400" min:"1" max:"36500" help:"Days that events are kept."`
	Days          float64 `name:"days" env:"-" default:"365" min:"1" max:"36500" help:"Days of this traffic to plan storage for."`
	Peak          float64 `name:"peak" env:"-" default:"3" min:"1" max:"1000" help:"Traffic at the peak over the daily mean."`
	GatewayCores  float64 `name:"gateway-cores" env:"-" default:"4" min:"0.1" max:"1024" help:"Cores of one gateway or worker."`
	PostgresCores float64 `name:"postgres-cores" env:"-" default:"64" min:"0.1" max:"4096" help:"Cores of the largest Postgres that you would run."`
	PostgresTB    float64 `name:"postgres-tb" env:"-" default:"32" min:"0.001" max:"1e6" help:"Its disk in terabytes."`
	UserBytes     float64 `name:"user-bytes" env:"-" default:"600" min:"1" max:"1e9" help:"Bytes in Postgres per user."`
	FollowBytes   float64 `name:"follow-bytes" env:"-" default:"285" min:"1" max:"1e9" help:"Bytes in Postgres per follow."`
	PostBytes     float64 `name:"post-bytes" env:"-" default:"1550" min:"1" max:"1e9" help:"Bytes in Postgres per post."`
	EventBytes    float64 `name:"event-bytes" env:"-" default:"91" min:"1" max:"1e9" help:"Bytes in Postgres per event."`
	ReactionBytes float64 `name:"reaction-bytes" env:"-" default:"525" min:"1" max:"1e9" help:"Bytes in Postgres per user and post that they acted on."`

	sources map[*float64]Source
}

// Input is one field of Inputs.
type Input struct {
	Name              string
	Value             *float64
	Default, Min, Max float64
}

// All lists the inputs.
func (in *Inputs) All() (inputs []Input) {
	for field, value := range reflect.ValueOf(in).Elem().Fields() {
		tag := func(key string) float64 {
			n, _ := strconv.ParseFloat(field.Tag.Get(key), 64) // The tests use every tag.
			return n
		}
		if field.IsExported() {
			inputs = append(inputs, Input{field.Tag.Get("name"), value.Addr().Interface().(*float64), tag("default"), tag("min"), tag("max")})
		}
	}
	return inputs
}

// NewInputs returns the defaults.
func NewInputs() *Inputs {
	in := &Inputs{sources: map[*float64]Source{}}
	for _, input := range in.All() {
		*input.Value, in.sources[input.Value] = input.Default, Assumed
	}
	return in
}

// Set gives an input a value by its name.
func (in *Inputs) Set(name string, value float64) error {
	for _, input := range in.All() {
		if input.Name != name {
			continue
		}
		if math.IsNaN(value) || value < input.Min || value > input.Max {
			return feed.Invalid("--"+name, "must be from %s to %s", number(input.Min), number(input.Max))
		}
		*input.Value, in.sources[input.Value] = value, Given
		return nil
	}
	return feed.Invalid("--"+name, "is not an input")
}

// Statistics counts what a deployment holds.
type Statistics interface {
	Census(ctx context.Context) (stats.Census, error)
}

// Configs reads a deployment's config.
type Configs interface {
	Tuning(ctx context.Context) (config.Tuning, error)
}

// Measure takes from a deployment what it can tell. Its behaviour is that of the last 24 hours.
func (in *Inputs) Measure(ctx context.Context, statistics Statistics, configs Configs) error {
	c, err := statistics.Census(ctx)
	if err != nil {
		return err
	}
	stored, err := configs.Tuning(ctx)
	if err != nil {
		return err
	}
	inForce, err := tuning.Resolve(stored.Config)
	if err != nil {
		return err
	}
	measured := func(input *float64, value float64) { *input, in.sources[input] = value, Measured }
	measured(&in.PoolSize, float64(inForce.ForYou.PoolSize))
	measured(&in.RetentionDays, float64(inForce.Events.RetentionDays))
	// A viewer needs no user record.
	if users := max(c.Users.Rows, c.ActiveUsers); users > 0 {
		measured(&in.Users, users)
		measured(&in.Follows, c.Follows.Rows/users)
		measured(&in.TopFollowers, c.MostFollowers)
	}
	if c.ActiveUsers > 0 {
		measured(&in.ActiveShare, c.ActiveUsers/in.Users)
		measured(&in.PostsPerDay, c.NewPosts/c.ActiveUsers)
		measured(&in.Impressions, c.Impressions/c.ActiveUsers)
		measured(&in.Actions, c.Actions/c.ActiveUsers)
	}
	// In a smaller table the pages that every table and index starts with would outweigh the rows.
	const telling = 2000
	for input, size := range map[*float64]stats.TableSize{
		&in.UserBytes: c.Users, &in.FollowBytes: c.Follows, &in.PostBytes: c.Posts, &in.EventBytes: c.Events, &in.ReactionBytes: c.Reactions,
	} {
		if size.Rows >= telling {
			measured(input, size.Bytes/size.Rows)
		}
	}
	return nil
}
