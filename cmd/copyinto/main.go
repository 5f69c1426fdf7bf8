// Command copyinto runs Snowflake, SQL Server and Fabric load scripts against SQLite.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/google/uuid"

	"copyinto/executor/cores"
	"copyinto/repl/client"
)

// version is set by the Makefile.
var version = "dev"

func main() {
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(client.StatusFailed)
	}
	collectRarely()
	cores.KeepSpare()
	uuid.EnableRandPool() // every statement takes an id
	// A closed pipe then fails the write, where by default it kills the process before it can clean up.
	signal.Ignore(syscall.SIGPIPE)
	// Nothing stops the watch for signals, which would only delay the exit.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	stopProfile := startProfile()
	process := client.Process{
		Version: version, Dir: dir,
		Stdin: os.Stdin, Stdout: interruptible(ctx, os.Stdout), Stderr: interruptible(ctx, os.Stderr),
		LookupEnv: os.LookupEnv, Clock: time.Now, NewID: uuid.NewString,
	}
	flush := process.GatherOutput()
	process.Exit = func(status int) {
		_ = flush() // the status says enough
		os.Exit(status)
	}
	status := run(ctx, os.Args[1:], process)
	if err := flush(); err != nil && status != client.StatusFailed && status != client.StatusInterrupted {
		fmt.Fprintln(os.Stderr, "error: the output cannot be written:", err)
		status = client.StatusFailed
	}
	stopProfile()
	os.Exit(status)
}
