//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
)

func TestSecretsTypedInTheShellLeaveNoTrace(t *testing.T) {
	t.Parallel()
	for _, scripts := range []map[string]string{secretScripts, plantedScripts} {
		for dialect, script := range scripts {
			w := newWorkplace(t)
			w.write("in/a.csv", "1\nbad\n")
			term := w.openShell(append([]string{"--dialect", dialect, "--mount", "https://a.blob.core.windows.net/c=in",
				"--mount", "azure://a.blob.core.windows.net/c=in"}, plantedFlags...)...)
			term.press("", dialect+"> ")
			for line := range strings.Lines(strings.TrimSpace(script)) {
				term.press(strings.TrimSpace(line)+"\r", "\n", "> ")
			}
			term.press(".quit\r")
			_ = term.shell.Wait() // some of the statements fail on purpose
			history, err := os.ReadFile(w.path(".copyinto_history"))
			if !strings.Contains(string(history), "copyinto.rejects") {
				t.Errorf("the history is %q, %v", history, err)
			}
			wantNoSecretIn(t, w.dir)
		}
	}
}
