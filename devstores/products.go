package devstores

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"twinfeed/feed"
)

// product is all that differs between the three stores.
type product struct {
	name         feed.Dependency
	title        string
	program      string
	condaPackage string
	urlFormat    string // takes the password and the address
	refusesRoot  bool
	stopSignal   syscall.Signal
	crashSignal  syscall.Signal
	// prepare readies the server's files and returns the program's arguments.
	prepare func(context.Context, *server, native) ([]string, error)
	ping    func(context.Context, *server) error
}

var products = []*product{
	{
		name: feed.Postgres, title: "Postgres", program: "postgres", condaPackage: "postgresql",
		urlFormat: "postgres://twinfeed:%s@%s/postgres?sslmode=disable", refusesRoot: true,
		// SIGTERM would wait for every client to leave, and SIGKILL would strand shared memory.
		stopSignal: syscall.SIGINT, crashSignal: syscall.SIGQUIT,
		prepare: preparePostgres, ping: pingPostgres,
	},
	{
		name: feed.Mongo, title: "MongoDB", program: "mongod", condaPackage: "mongodb",
		urlFormat:  "mongodb://twinfeed:%s@%s/twinfeed?authSource=admin",
		stopSignal: syscall.SIGTERM, crashSignal: syscall.SIGKILL,
		prepare: prepareMongo, ping: pingMongo,
	},
	{
		name: feed.Redis, title: "Redis", program: "redis-server", condaPackage: "redis-server",
		urlFormat:  "redis://default:%s@%s",
		stopSignal: syscall.SIGTERM, crashSignal: syscall.SIGKILL,
		prepare: prepareRedis, ping: pingRedis,
	},
}

func preparePostgres(ctx context.Context, s *server, n native) ([]string, error) {
	home := n.homeAsSeen(s)
	if _, err := os.Stat(s.path("data")); errors.Is(err, os.ErrNotExist) {
		// Made under another name, so that an interrupted run leaves nothing that looks finished.
		if err := os.RemoveAll(s.path("new")); err != nil {
			return nil, err
		}
		initdb, err := n.commandFor(ctx, s, filepath.Join(filepath.Dir(n.path), "initdb"),
			"-D", home+"/new", "-U", "twinfeed", "-A", "scram-sha-256", "--pwfile", home+"/password", "-E", "UTF8", "--no-locale", "--no-sync")
		if err != nil {
			return nil, err
		}
		if out, err := initdb.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("initdb: %w\n%s", err, out)
		}
		if err := os.Rename(s.path("new"), s.path("data")); err != nil {
			return nil, err
		}
	}
	// Our lock on the folder proves that no server uses it, whoever has the old process id now.
	if err := os.RemoveAll(s.path("data/postmaster.pid")); err != nil {
		return nil, err
	}
	args := []string{"-D", home + "/data", "-p", strconv.Itoa(s.port), "-h", loopback, "-k", "", "-c", "max_connections=500", "-c", "shared_buffers=256MB"}
	if s.disposable {
		args = append(args, "-c", "fsync=off", "-c", "full_page_writes=off", "-c", "wal_level=logical", "-c", "max_replication_slots=50", "-c", "max_wal_senders=50")
	}
	return args, nil
}

func pingPostgres(ctx context.Context, s *server) error {
	conn, err := pgx.Connect(ctx, s.url())
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func prepareMongo(_ context.Context, s *server, _ native) ([]string, error) {
	return []string{
		"--dbpath", s.path("data"), "--port", strconv.Itoa(s.port), "--bind_ip", loopback, "--nounixsocket", "--auth", "--quiet",
		"--wiredTigerCacheSizeGB", "0.5", "--setParameter", "diagnosticDataCollectionEnabled=false",
	}, os.MkdirAll(s.path("data"), 0o700)
}

// pingMongo also creates the user, which a MongoDB without any lets a loopback client do once.
func pingMongo(ctx context.Context, s *server) error {
	ping := bson.D{{Key: "ping", Value: 1}}
	if err := mongoCommand(ctx, s.url(), ping); err == nil {
		return nil
	}
	return mongoCommand(ctx, "mongodb://"+s.address(),
		bson.D{{Key: "createUser", Value: "twinfeed"}, {Key: "pwd", Value: s.password}, {Key: "roles", Value: bson.A{"root"}}})
}

func mongoCommand(ctx context.Context, url string, command bson.D) error {
	client, err := mongo.Connect(options.Client().ApplyURI(url))
	if err != nil {
		return err
	}
	return errors.Join(client.Database("admin").RunCommand(ctx, command).Err(), client.Disconnect(ctx))
}

func prepareRedis(_ context.Context, s *server, _ native) ([]string, error) {
	// A file, since other users can read a command line.
	config := "requirepass " + s.password + "\n"
	if s.disposable {
		config += "save \"\"\n"
	}
	err := errors.Join(os.MkdirAll(s.path("data"), 0o700), os.WriteFile(s.path("redis.conf"), []byte(config), 0o600))
	return []string{s.path("redis.conf"), "--port", strconv.Itoa(s.port), "--bind", loopback, "--dir", s.path("data")}, err
}

func pingRedis(ctx context.Context, s *server) error {
	client := redis.NewClient(&redis.Options{Addr: s.address(), Password: s.password, ContextTimeoutEnabled: true})
	return errors.Join(client.Ping(ctx).Err(), client.Close())
}

func (s *server) address() string { return net.JoinHostPort(loopback, strconv.Itoa(s.port)) }

func (s *server) url() string { return fmt.Sprintf(s.urlFormat, s.password, s.address()) }
