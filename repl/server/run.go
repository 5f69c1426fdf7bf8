package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"copyinto/executor/scratch"
	"copyinto/grammar/diag"
	"copyinto/repl/client"
)

// stopGrace is how long a command, and then the statements that still run, have to stop when they are told to.
const stopGrace = 5 * time.Second

// Run serves a run's database until the command ends, or with none until ctx does. It returns the exit status.
func (s *Server) Run(
	ctx context.Context, c *client.Client, host *client.Host, process client.Process, command []string,
) int {
	status, err := 0, s.start(c, host, process.Stderr)
	if err == nil {
		status, err = s.serveDuring(ctx, process, command)
	}
	if err != nil {
		c.Console.Failure(diag.From(err))
		return client.StatusFailed
	}
	if status != client.StatusDone {
		return status
	}
	return host.Status()
}

func (s *Server) serveDuring(ctx context.Context, process client.Process, command []string) (status int, err error) {
	// A command that is told to stop may still need the server to tidy up.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	ctx, failed := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		served <- s.serve(serving)
		failed()
	}()
	if len(command) > 0 {
		status, err = s.runCommand(ctx, process, command)
	} else if err = s.announce(process.Stdout); err == nil {
		<-ctx.Done()
	}
	stop()
	defer time.AfterFunc(stopGrace, func() { s.abandon(process) }).Stop()
	return status, errors.Join(err, <-served)
}

// abandon ends the process under a statement that will not stop. SQLite undoes its work when the file is next opened.
func (s *Server) abandon(process client.Process) {
	if process.Exit != nil {
		s.Note("a statement did not stop; only what was committed stays")
		scratch.DiscardAll()
		process.Exit(client.StatusInterrupted)
	}
}

// signalStatus is what shells add to the number of the signal that killed a command.
const signalStatus = 128

func (s *Server) runCommand(ctx context.Context, process client.Process, words []string) (int, error) {
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir, command.Env = process.Dir, append(os.Environ(), s.environment()...)
	command.Stdin, command.Stdout, command.Stderr = process.Stdin, process.Stdout, process.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = stopGrace
	err := command.Run()
	switch {
	case ctx.Err() != nil:
		return client.StatusInterrupted, nil
	case command.ProcessState == nil:
		return 0, fmt.Errorf("cannot run the command: %w", err)
	}
	if ending := command.ProcessState.Sys().(syscall.WaitStatus); ending.Signaled() {
		return signalStatus + int(ending.Signal()), nil
	}
	return command.ProcessState.ExitCode(), nil
}
