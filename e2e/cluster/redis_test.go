//go:build cluster

package cluster

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

func (l *lab) startRedis(flags ...string) *node {
	n := l.newNode("redis")
	n.start(l.conda("redis-server")("redis-server", append([]string{
		"--port", "0", "--tls-port", n.port, "--bind", "127.0.0.1", "--dir", n.home, "--save", "",
		"--tls-cert-file", l.certificate, "--tls-key-file", l.bundle, "--tls-ca-cert-file", l.certificate, "--tls-auth-clients", "no",
		"--requirepass", l.password(), "--user", "twinfeed", "on", ">" + l.password(), "~twinfeed:*", "+@all",
	}, flags...)...))
	return n
}

func (n *node) redisURL() string { return fmt.Sprintf("rediss://%s@%s", n.login(), n.address()) }

func (n *node) redisCLI(args ...string) string {
	cmd := n.conda("redis-server")("redis-cli", append([]string{"--tls", "--cacert", n.certificate, "-p", n.port}, args...)...)
	cmd.Env = append(os.Environ(), "REDISCLI_AUTH="+n.password())
	return strings.TrimSpace(n.run(cmd))
}

// startRedisCluster starts three masters with a replica each, and returns the masters and a URL that names them.
func (l *lab) startRedisCluster() (masters []*node, url string) {
	var nodes []*node
	create := []string{"--cluster", "create"}
	for range 6 {
		n := l.startRedis("--cluster-enabled", "yes", "--cluster-port", l.freePort(), "--cluster-node-timeout", "3000",
			"--tls-cluster", "yes", "--tls-replication", "yes", "--masterauth", l.password(), "--repl-diskless-sync-delay", "0")
		nodes, create = append(nodes, n), append(create, n.address())
	}
	nodes[0].redisCLI(append(create, "--cluster-replicas", "1", "--cluster-yes")...)
	for _, n := range nodes {
		l.eventually("the Redis cluster has formed", func() error {
			if !strings.Contains(n.redisCLI("cluster", "info"), "cluster_state:ok") || strings.Contains(n.redisCLI("info", "replication"), "master_link_status:down") {
				return errors.New("a node is not ready")
			}
			return nil
		})
		if strings.HasPrefix(n.redisCLI("role"), "master") {
			masters = append(masters, n)
		}
	}
	return masters, fmt.Sprintf("rediss+cluster://%s@%s?addr=%s&addr=%s", l.login(), masters[0].address(), masters[1].address(), masters[2].address())
}
