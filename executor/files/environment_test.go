package files

import (
	"os"
	"path/filepath"
	"testing"

	"copyinto/executor/files/filestest"
	"copyinto/grammar/must"
	"copyinto/planner/plan"
)

func TestTildeIsTheGivenHome(t *testing.T) {
	home := sandbox(t, Config{}, "a.csv").config.WorkDir
	f := sandbox(t, Config{Env: filestest.Variables{"HOME": home, "USERPROFILE": home}.Lookup})
	got, err := f.ReadFile(t.Context(), plan.Location{URL: plan.ParseURL("~/a.csv")})
	if string(got) != "a.csv" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestS3KeysComeOnlyFromTheGivenEnvironment(t *testing.T) {
	server := filestest.S3(t)
	const keys = "aws_access_key_id = " + filestest.S3KeyID + "\naws_secret_access_key = " + filestest.S3Secret + "\n"
	home := t.TempDir()
	credentialsFile := filepath.Join(home, ".aws", "credentials")
	configFile := filepath.Join(home, ".aws", "config")
	must.Do(os.Mkdir(filepath.Dir(configFile), 0o700))
	must.Do(os.WriteFile(credentialsFile, []byte("[default]\n"+keys), 0o600))
	must.Do(os.WriteFile(configFile, []byte("[profile work]\n"+keys), 0o600))

	// The process's own variables would all be accepted, were they read.
	t.Setenv("HOME", home)
	t.Setenv("AWS_ACCESS_KEY_ID", filestest.S3KeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", filestest.S3Secret)

	for name, c := range map[string]struct {
		env      filestest.Variables
		accepted bool
	}{
		"nothing":          {filestest.Variables{}, false},
		"default profile":  {filestest.Variables{"HOME": home, "USERPROFILE": home}, true},
		"named file":       {filestest.Variables{"AWS_SHARED_CREDENTIALS_FILE": credentialsFile}, true},
		"named profile":    {filestest.Variables{"AWS_CONFIG_FILE": configFile, "AWS_PROFILE": "work"}, true},
		"unknown profile":  {filestest.Variables{"HOME": home, "AWS_PROFILE": "other"}, false},
		"keys over a file": {filestest.Variables{"HOME": home, "AWS_ACCESS_KEY": "x", "AWS_SECRET_KEY": "y"}, false},
	} {
		c.env["AWS_ENDPOINT_URL"] = server.Env["AWS_ENDPOINT_URL"]
		f := sandbox(t, Config{Allow: everything, Env: c.env.Lookup})
		_, err := f.List(t.Context(), at(matching(server.URL+"/in/", plan.MatchPrefix)))
		if c.accepted && err != nil || !c.accepted && !Failed.Is(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
