package main

import (
	"fmt"
	"strconv"
	"time"
)

// restartCold gives a server whose cache holds few of the viewers, as in a large deployment.
func (b *bench) restartCold() (mib string) {
	const usersPerMiB = 625
	mib = strconv.Itoa(max(1, b.world.users/usersPerMiB))
	b.restart("--cache-mib", mib)
	return mib
}

func (b *bench) cold() {
	mib := b.restartCold()
	baselines, stop := b.startBaselines()
	defer stop()
	plain := b.bestPlainSQL(baselines)
	table("Cold pages, with a cache of "+mib+" MiB", "path", "per second", "p99", "plain SQL", "times SQL")
	measure := func(name string, each float64, next func(int) []byte) {
		saturate(b.server.Address, time.Minute, b.world.users, next)
		own, sql := inTurns(*seconds, b.server.Address, next, baselines, plain)
		row(name, int(each*own.perSecond), own.quantile(0.99), int(sql.perSecond), fmt.Sprintf("%.2f", each*own.perSecond/sql.perSecond))
	}
	measure("Following, first page", 1, b.asEachUser("GET", following))
	measure("Following, next page", 1, b.nextPages())
	saturate(b.server.Address, 5*time.Minute, b.world.users, b.poolBuilds())
	forYou := b.asEachUser("GET", "/api/feed/for-you")
	measure("For You", 1, forYou)
	stopPublishing := b.publishing()
	measure("Following refresh, 500 new posts a second", 1, b.asEachUser("POST", following+"/refresh"))
	stopPublishing()
	// Each viewer's events come half a round before their page, so that the two do not race.
	events := b.eachUser(func(i int) []byte { return request("POST", "/api/events", b.backend, b.randomEvents(i, 20)) })
	measure("20 events, then a For You page", 0.5, func(n int) []byte {
		if n%2 == 0 {
			return events(n/2 + b.world.users/2)
		}
		return forYou(n / 2)
	})
}
