//go:build unix

package main

import (
	"os"
	"testing"

	"copyinto/cmd/bench/recovery"
	"copyinto/grammar/must"
)

// TestDoctorRecoversExports runs a seeded part of the benchmark's recovery score.
func TestDoctorRecoversExports(t *testing.T) {
	t.Setenv(asProgram, "1")
	trial := recovery.Trial{Binary: must.Get(os.Executable()), Seed: 7, Cases: 120, Dir: t.TempDir()}
	if testing.Short() {
		trial.Cases = 15
	}
	outcomes, err := trial.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	isEnough := recovery.Count(outcomes, recovery.Recovered)*100 >= len(outcomes)*97
	for _, o := range outcomes {
		if o.Verdict == recovery.FalseProven || o.Verdict != recovery.Recovered && !isEnough {
			t.Error(o)
		}
	}
}

// TestFixWritesWhatIsProven holds the tables of scripts that --fix has edited against the truth.
func TestFixWritesWhatIsProven(t *testing.T) {
	t.Setenv(asProgram, "1")
	trial := recovery.Trial{Binary: must.Get(os.Executable()), Seed: 11, Cases: 45, Edits: true, Dir: t.TempDir()}
	if testing.Short() {
		trial.Cases = 6
	}
	edited := 0
	for _, o := range must.Get(trial.Run(t.Context())) {
		if o.Edited {
			edited++
		}
		if o.Edited && o.Verdict != recovery.Recovered {
			t.Error(o)
		}
	}
	if edited < trial.Cases*2/3 {
		t.Errorf("only %d of %d scripts were edited", edited, trial.Cases)
	}
}
