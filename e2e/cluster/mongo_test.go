//go:build cluster

package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// mongoFlags require TLS and a password.
func (n *node) mongoFlags() []string {
	return []string{
		"--port", n.port, "--bind_ip", "127.0.0.1", "--nounixsocket", "--quiet", "--keyFile", n.file("keyfile-"+n.port, n.secret),
		"--tlsMode", "requireTLS", "--tlsCertificateKeyFile", n.bundle, "--tlsCAFile", n.certificate, "--tlsAllowConnectionsWithoutCertificates",
	}
}

func (l *lab) mongoURL(login string, nodes ...*node) string {
	return fmt.Sprintf("mongodb://%s%s/twinfeed?tls=true&tlsCAFile=%s", login, addresses(nodes), l.certificate)
}

func (l *lab) mongoUserURL(nodes ...*node) string {
	return l.mongoURL(l.login()+"@", nodes...) + "&authSource=admin"
}

func addresses(nodes []*node) string {
	var all []string
	for _, n := range nodes {
		all = append(all, n.address())
	}
	return strings.Join(all, ",")
}

// mongoRun runs a command written as extended JSON, and decodes the answer into result unless that is nil.
func mongoRun(ctx context.Context, url, database, command string, result any) error {
	var parsed bson.D
	if err := bson.UnmarshalExtJSON([]byte(command), false, &parsed); err != nil {
		return err
	}
	client, err := mongo.Connect(options.Client().ApplyURI(url))
	if err != nil {
		return err
	}
	if result == nil {
		result = &bson.D{}
	}
	return errors.Join(client.Database(database).RunCommand(ctx, parsed).Decode(result), client.Disconnect(ctx))
}

// asLocalAdmin uses the rights that a loopback client has until the first user exists.
func (n *node) asLocalAdmin(command string, result any) error {
	return mongoRun(n.Context(), n.mongoURL("", n)+"&directConnection=true", "admin", command, result)
}

func (n *node) createMongoUser() {
	n.must(n.asLocalAdmin(fmt.Sprintf(`{"createUser": "twinfeed", "pwd": %q, "roles": ["root"]}`, n.password()), nil))
}

func (l *lab) startReplicaSet(name string, size int, flags ...string) []*node {
	program := l.conda("mongodb")
	var nodes []*node
	var members []string
	for i := range size {
		n := l.newNode("mongod")
		n.start(program("mongod", slices.Concat(n.mongoFlags(), flags,
			[]string{"--dbpath", n.home, "--replSet", name, "--wiredTigerCacheSizeGB", "0.25", "--oplogSize", "100"})...))
		nodes, members = append(nodes, n), append(members, fmt.Sprintf(`{"_id": %d, "host": %q}`, i, n.address()))
	}
	l.must(nodes[0].asLocalAdmin(fmt.Sprintf(`{"replSetInitiate": {"_id": %q, "configsvr": %t, "members": [%s], "settings": {"electionTimeoutMillis": 4000}}}`,
		name, slices.Contains(flags, "--configsvr"), strings.Join(members, ",")), nil))
	l.mongoPrimary(nodes)
	return nodes
}

func (l *lab) mongoPrimary(nodes []*node) (primary *node) {
	l.eventually("a primary is elected", func() error {
		for _, n := range nodes {
			var hello struct {
				Primary bool `bson:"isWritablePrimary"`
			}
			if n.asLocalAdmin(`{"hello": 1}`, &hello) == nil && hello.Primary {
				primary = n
				return nil
			}
		}
		return errors.New("there is none")
	})
	return primary
}

// startSharded returns the URL of a router over two shards, with the versions spread across both.
func (l *lab) startSharded() string {
	config := l.startReplicaSet("config", 1, "--configsvr")
	router := l.newNode("mongos")
	router.start(l.conda("mongodb")("mongos", append(router.mongoFlags(), "--configdb", "config/"+addresses(config))...))
	router.createMongoUser()
	url := l.mongoUserURL(router)
	for _, name := range []string{"left", "right"} {
		shard := l.startReplicaSet(name, 1, "--shardsvr")
		l.must(mongoRun(l.Context(), url, "admin", fmt.Sprintf(`{"addShard": "%s/%s"}`, name, addresses(shard)), nil))
	}
	l.must(mongoRun(l.Context(), url, "admin", `{"shardCollection": "twinfeed.versions", "key": {"_id": "hashed"}}`, nil))
	return url
}

// versionsByShard counts the documents on each shard.
func (l *lab) versionsByShard(url string) map[string]int {
	var stats struct {
		Shards map[string]struct {
			Count int `bson:"count"`
		} `bson:"shards"`
	}
	l.must(mongoRun(l.Context(), url, "twinfeed", `{"collStats": "versions"}`, &stats))
	counts := map[string]int{}
	for name, shard := range stats.Shards {
		counts[name] = shard.Count
	}
	return counts
}
