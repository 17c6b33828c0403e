package devstores

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// native runs a store's own program.
type native struct {
	path string
}

func (n native) command(ctx context.Context, s *server) (*exec.Cmd, error) {
	args, err := s.prepare(ctx, s, n)
	if err != nil {
		return nil, err
	}
	return n.commandFor(context.WithoutCancel(ctx), s, n.path, args...)
}

func (native) commandFor(ctx context.Context, s *server, program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{s.lock}
	// A locale that is not installed stops all three, and none at all stops Postgres on macOS.
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	if !s.refusesRoot {
		return cmd, nil
	}
	return cmd, DropRoot(cmd, s.home, s.path("password"))
}

// homeAsSeen names the server's folder by its inherited descriptor where the server runs as
// nobody, who may not be able to walk a path such as one through root's home.
func (native) homeAsSeen(s *server) string {
	if s.refusesRoot && os.Geteuid() == 0 && runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return s.home
}

func (native) signal(s *server, signal syscall.Signal) error { return s.process.Signal(signal) }

func (native) erase(s *server) error { return os.RemoveAll(s.path("data")) }

// DropRoot makes cmd run as nobody, who is given the paths. It does nothing for a normal user.
func DropRoot(cmd *exec.Cmd, paths ...string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return fmt.Errorf("this program refuses to run as root, and there is no user to run it as: %w", err)
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	for _, path := range paths {
		if err := os.Lchown(path, uid, gid); err != nil {
			return err
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	return nil
}
