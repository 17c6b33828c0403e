package devstores

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	loopback = "127.0.0.1"
	// Long enough for crash recovery on a busy machine, or for pulling an image.
	startTimeout = 5 * time.Minute
	lockTimeout  = 40 * time.Second
	retryEvery   = 50 * time.Millisecond
)

// engine is a way to run a store: as a program, or in a container.
type engine interface {
	command(context.Context, *server) (*exec.Cmd, error)
	signal(*server, syscall.Signal) error
	erase(*server) error
}

// server is one store, with a folder and a port that last across its restarts.
type server struct {
	*product
	engine     engine
	home       string
	disposable bool

	port     int
	password string
	lock     *os.File // the home folder, open and locked while the server starts
	process  *Process
}

func (s *server) path(name string) string { return filepath.Join(s.home, name) }

func (s *server) start(ctx context.Context) error {
	if s.process != nil {
		return nil
	}
	if err := s.launch(ctx); err != nil {
		return fmt.Errorf("start %s: %w", s.title, err)
	}
	return nil
}

func (s *server) launch(ctx context.Context) (err error) {
	if s.lock, err = lockFolder(ctx, s.home); err != nil {
		return err
	}
	// The server inherits the lock, so a later start waits until its last process has gone.
	defer func() { _ = s.lock.Close() }()
	if s.password, err = KeepSecret(s.path("password")); err != nil {
		return err
	}
	if s.port == 0 {
		if s.port, err = FreePort(); err != nil {
			return err
		}
	}
	cmd, err := s.engine.command(ctx, s)
	if err != nil {
		return err
	}
	ending := Ending{Signal: s.stopSignal}
	if s.disposable {
		ending.Remove = s.home
	}
	if s.process, err = Spawn(cmd, s.path("log"), ending); err != nil {
		return err
	}
	if err := s.process.Await(ctx, s.address(), func(ctx context.Context) error { return s.ping(ctx, s) }); err != nil {
		s.stop()
		return err
	}
	return nil
}

func (s *server) stop() {
	if s.process == nil {
		return
	}
	_ = s.pause(false) // fails only if it has exited, or was not frozen
	if s.disposable {
		_ = s.engine.signal(s, s.crashSignal)
	}
	s.process.Stop()
	s.process = nil
	if s.disposable {
		_ = s.engine.erase(s)
	}
}

func (s *server) crash() error {
	if s.process == nil {
		return nil
	}
	if err := s.engine.signal(s, s.crashSignal); err != nil {
		return err
	}
	_ = s.pause(false) // a frozen Postgres must run to act on its signal; the others have gone
	s.process.Wait()
	s.process = nil
	return nil
}

func (s *server) pause(frozen bool) error {
	switch {
	case s.process == nil && frozen:
		return fmt.Errorf("%s is not running", s.title)
	case s.process == nil:
		return nil
	case frozen:
		return s.engine.signal(s, syscall.SIGSTOP)
	default:
		return s.engine.signal(s, syscall.SIGCONT)
	}
}

// lockFolder waits a while, since the servers of a run that was killed may still be shutting down.
func lockFolder(ctx context.Context, dir string) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	return waitForLock(ctx, dir, 0o700)
}

func waitForLock(ctx context.Context, dir string, mode os.FileMode) (*os.File, error) {
	if err := os.MkdirAll(dir, mode); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return folder, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", dir, err), folder.Close())
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(fmt.Errorf("another process is using %s: %w", dir, ctx.Err()), folder.Close())
		case <-time.After(retryEvery):
		}
	}
}

var portsGiven sync.Map

// FreePort returns a loopback port that this process has not handed out before. It lies below the
// range of outgoing connections, which could otherwise take it while its server is down.
func FreePort() (int, error) {
	const first, count = 12000, 20000
	err := errors.New("all were handed out")
	for range 100 {
		port := first + rand.IntN(count)
		if _, given := portsGiven.LoadOrStore(port, true); given {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port))); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}
