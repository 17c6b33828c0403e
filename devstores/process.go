package devstores

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// watchdog ends process $1 with signal $2 when its input closes, which the kernel does however we
// die. A parent-death signal would do on Linux alone, and would not reach a frozen process.
const watchdog = `read -r _
kill -s CONT "$1" $(pgrep -P "$1")
kill -"$2" "$1"
tries=0
while kill -0 "$1"; do
	tries=$((tries + 1))
	if [ "$tries" -gt 150 ]; then kill -s KILL "$1"; break; fi
	sleep 0.2
done
if [ -n "$3" ]; then rm -rf -- "$3"; rmdir -- "${3%/*}"; fi`

// Ending says how a process is told to go.
type Ending struct {
	Signal syscall.Signal
	// Remove is a folder to delete afterwards, and its parent with it if that is left empty.
	Remove string
}

// Process is a server that cannot outlive this program, even if this program is killed.
type Process struct {
	cmd    *exec.Cmd
	log    string
	leash  io.Closer
	exited chan struct{}
}

// Spawn starts cmd, with its output in the file named by log.
func Spawn(cmd *exec.Cmd, log string, ending Ending) (*Process, error) {
	output, err := os.OpenFile(log, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	cmd.Stdout, cmd.Stderr = output, output
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// Ctrl-C reaches only us, so the stores stay up until their clients have finished.
	cmd.SysProcAttr.Setsid = true
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", watchdog, "twinfeed-watchdog", strconv.Itoa(cmd.Process.Pid), strconv.Itoa(int(ending.Signal)), ending.Remove)
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	leash, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	p := &Process{cmd: cmd, log: log, leash: leash, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		_ = guard.Process.Kill()
		_ = guard.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Await returns once the process listens at address and ping succeeds. An error ends with the process's log.
func (p *Process) Await(ctx context.Context, address string, ping func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := probe(ctx, address, ping)
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("it ended (%s). The end of %s:\n%s", p.cmd.ProcessState, p.log, p.lastLines())
		case <-ctx.Done():
			return fmt.Errorf("no answer (%w): %w. The end of %s:\n%s", ctx.Err(), err, p.log, p.lastLines())
		case <-time.After(retryEvery):
		}
	}
}

// probe dials first, since the drivers log and back off when they are refused.
func probe(ctx context.Context, address string, ping func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return errors.Join(conn.Close(), ping(ctx))
}

func (p *Process) lastLines() string {
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}

// Signal sends a signal to the process. Stopping and continuing also reach its children, since
// each Postgres connection is a process in a group of its own.
func (p *Process) Signal(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); err != nil {
		return err
	}
	if signal != syscall.SIGSTOP && signal != syscall.SIGCONT {
		return nil
	}
	children, err := exec.Command("pgrep", "-P", strconv.Itoa(p.cmd.Process.Pid)).Output()
	if errors.Is(err, exec.ErrNotFound) { // any other failure means that there are no children
		return err
	}
	for child := range strings.FieldsSeq(string(children)) {
		if pid, err := strconv.Atoi(child); err == nil {
			_ = syscall.Kill(pid, signal) // it may have just exited
		}
	}
	return nil
}

// Wait returns once the process has exited.
func (p *Process) Wait() { <-p.exited }

// Stop ends the process by its Ending, and waits for it.
func (p *Process) Stop() {
	_ = p.leash.Close()
	p.Wait()
}
