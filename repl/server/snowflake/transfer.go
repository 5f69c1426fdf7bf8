package snowflake

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"copyinto/executor"
	"copyinto/executor/files"
	"copyinto/executor/script"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	planner "copyinto/planner/snowflake"
)

// Drivers move the files of PUT and GET themselves. They are told of a stage in Google's storage, which is the one
// kind that they reach by a URL of the server's choice. So they share no disk with it, and an upload has an end.

// keptTransfers is how many of a session's latest PUTs and GETs have URLs that still work.
const keptTransfers = 1000

// transfer is a PUT or a GET that has been planned.
type transfer struct {
	token  string
	client *client
	source *diag.Source
	// put is nil for a GET.
	put *planner.Put
	// arrived counts the uploads that have begun.
	arrived atomic.Int64

	staged []*files.File
	folder string
}

func (t *transfer) Upload(put *planner.Put) { t.put = put }

func (t *transfer) Download(staged []*files.File, folder string) { t.staged, t.folder = staged, folder }

// url is where one file goes or comes from.
func (t *transfer) url(step, name string) string {
	return t.client.origin + "/files/" + t.token + "/" + step + "/" + url.PathEscape(name)
}

type transferData struct {
	QueryID           string      `json:"queryId"`
	Command           string      `json:"command"`
	Sources           []string    `json:"src_locations"`
	Stage             stageInfo   `json:"stageInfo"`
	Parallel          int         `json:"parallel"`
	Overwrite         bool        `json:"overwrite"`
	AutoCompress      bool        `json:"autoCompress"`
	SourceCompression string      `json:"sourceCompression,omitempty"`
	Folder            string      `json:"localLocation,omitempty"`
	URLs              []string    `json:"presignedUrls,omitempty"`
	Parameters        []parameter `json:"parameters"`
	*finalInfo
}

type stageInfo struct {
	Type        string   `json:"locationType"`
	Location    string   `json:"location"`
	Region      string   `json:"region"`
	Credentials struct{} `json:"creds"`
	URL         string   `json:"presignedUrl,omitempty"`
	// Endpoint keeps a driver that has lost its URL from turning to Google.
	Endpoint string `json:"endPoint"`
}

func movesFiles(stmt grammar.Statement) bool {
	switch stmt.(type) {
	case *grammar.Put, *grammar.Get:
		return true
	}
	return false
}

// runTransfer gives a *transferData, or a *result where there is nothing to move.
func (e *execution) runTransfer(ctx context.Context, sql executor.Statement, args []script.Binding) (any, error) {
	t := &transfer{token: rand.Text(), client: e.client, source: sql.Source}
	if err := e.runInto(session.WithCourier(ctx, t), e.query.id, sql, args, session.Silence{}); err != nil {
		return nil, err
	}
	if skipped, err := e.skippedPut(ctx, t); skipped != nil || err != nil {
		return skipped, err
	}
	e.offer(t)
	if t.put != nil {
		e.client.lastPut = t
		return e.uploadData(t, t.put.From.Path, fromSource), nil
	}
	data := e.transferData("DOWNLOAD")
	data.Folder = t.folder
	for i, file := range t.staged {
		data.Sources = append(data.Sources, file.Base())
		data.URLs = append(data.URLs, t.url(strconv.Itoa(i), file.Base()))
	}
	return data, nil
}

func (e *execution) transferData(command string) *transferData {
	const parallel = 4
	_, host, _ := strings.Cut(e.client.origin, "://")
	return &transferData{
		QueryID: e.query.id, Command: command, Sources: []string{}, Parallel: parallel,
		Stage:      stageInfo{Type: "GCS", Location: "copyinto/", Endpoint: host},
		Parameters: parametersOf(e.engine), finalInfo: finalInfoOf(e.engine),
	}
}

// offer makes a transfer's URLs work.
func (p *protocol) offer(t *transfer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := t.client
	if c.ended {
		return
	}
	p.transfers[t.token], c.transfers = t, append(c.transfers, t.token)
	if len(c.transfers) > keptTransfers {
		delete(p.transfers, c.transfers[0])
		c.transfers = c.transfers[1:]
	}
}

// transferOf is nil for a URL that is not, or no longer, one of a transfer.
func (p *protocol) transferOf(r *http.Request) *transfer {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.transfers[r.PathValue("token")]
	if t != nil {
		p.notePresent(t.client, r)
	}
	return t
}

// sendFile serves a file of a GET. Node's driver also asks for the URL of an upload, and needs it not to be found.
func (p *protocol) sendFile(w http.ResponseWriter, r *http.Request) {
	t := p.transferOf(r)
	index, err := strconv.Atoi(r.PathValue("index"))
	if t == nil || err != nil || index < 0 || index >= len(t.staged) {
		http.NotFound(w, r)
		return
	}
	file := t.staged[index]
	content, err := file.Open(r.Context())
	if err != nil {
		p.server.Note(t.client.name() + ": " + err.Error())
		http.Error(w, err.Error(), http.StatusGone)
		return
	}
	defer content.Close()
	sendBytes(w, r, content, file.Size)
}
