package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"copyinto/executor/scratch"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

// hadoopSchemes are those of Azure's URLs that must read container@host.
var hadoopSchemes = []string{"abfss", "abfs", "wasbs", "wasb"}

// isAzure reports whether the address is in Azure Blob Storage, Data Lake Storage or OneLake.
func (a address) isAzure() bool {
	if !a.url.IsWeb() {
		return a.url.Scheme == "azure" || slices.Contains(hadoopSchemes, a.url.Scheme)
	}
	host := a.url.Host
	return strings.Contains(host, ".blob.core.") || strings.Contains(host, ".dfs.core.") ||
		strings.HasSuffix(host, ".fabric.microsoft.com")
}

// isWebFile reports whether the address is on a plain web server, which has no folders to list.
func (a address) isWebFile() bool { return a.url.IsWeb() && !a.isAzure() }

// inContainer parts a remote address into its Azure container, if it has one, and the key within that or its bucket.
func (a address) inContainer() (container, key string) {
	if a.isAzure() && !slices.Contains(hadoopSchemes, a.url.Scheme) {
		container, key, _ = strings.Cut(a.key, "/")
		return container, key
	}
	return a.url.Container, a.key
}

// connect gives the volume of a remote address, and the key within it. It sends no request.
func (f *Files) connect(a address, loc plan.Location) (volume, string, error) {
	_, key := a.inContainer()
	name := a.root + "/" + strings.TrimSuffix(a.key, key)
	dial := f.connectS3
	switch scheme := a.url.Scheme; {
	case a.isAzure():
		dial = f.connectAzure
	case a.url.IsWeb():
		name, dial = a.root+"/"+a.key, f.connectWeb
	case s3Hosts[scheme] == "" && scheme != "s3compat":
		return nil, "", diag.NotSupported.New("the URL scheme " + scheme + "://")
	}
	identity := fmt.Sprint(name, a.url.User(), a.url.Query(), loc.Endpoint, loc.Credentials)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.remotes[identity] == nil {
		if f.transport == nil {
			f.transport = newTransport(f.config.Env)
		}
		s, err := dial(a, loc)
		if err != nil {
			return nil, "", err
		}
		f.remotes[identity] = f.overlaid(strings.TrimSuffix(name, "/"), remote{s})
	}
	return f.remotes[identity], key, nil
}

// A request waits patience to connect, and twice that for an answer.
const (
	patience     = 4 * time.Second
	attempts     = 2
	longestStall = 20 * time.Second
)

func newTransport(env Environment) *http.Transport {
	return &http.Transport{
		Proxy: env.proxy(),
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn}, nil
		},
		TLSHandshakeTimeout:   patience,
		ResponseHeaderTimeout: 2 * patience,
		MaxIdleConnsPerHost:   8,
		// Offsets and sizes are those of the stored bytes.
		DisableCompression: true,
	}
}

// impatientConn fails when nothing has moved in either direction for longestStall.
type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(longestStall)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(longestStall)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// service is the part of a volume that differs from one kind of server to the next.
type service interface {
	list(ctx context.Context, prefix string, wanted func(key string) bool) ([]object, error)
	stat(ctx context.Context, key string) (object, error)
	// fetch reads the bytes from offset up to end, and gives the ETag that they came with.
	fetch(ctx context.Context, o object, offset, end int64) (body io.ReadCloser, etag string, err error)
	publish(ctx context.Context, draft *os.File, key string, replace bool) error
	remove(ctx context.Context, key string) error
}

// refusal is a server's answer that is not a success.
type refusal struct {
	status int
	// code is the service's name for the cause, such as AccessDenied. Its message is
	// left out, because it may repeat a signature.
	code string
}

func (r refusal) Error() string {
	text := fmt.Sprintf("the server answered %d %s", r.status, cmp.Or(r.code, http.StatusText(r.status)))
	if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden {
		text += "; check the credentials"
	}
	return text
}

// Is counts a missing key as absent, and a missing bucket or container as a failure.
func (r refusal) Is(target error) bool {
	noBucket := r.code == "NoSuchBucket" || r.code == "ContainerNotFound"
	return target == fs.ErrNotExist && r.status == http.StatusNotFound && !noBucket
}

// refusedWith reports whether err is a refusal with one of two statuses.
func refusedWith(err error, status, other int) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && (r.status == status || r.status == other)
}

// remote makes a volume of a service.
type remote struct{ service }

func (remote) draft(string) (*scratch.File, error) { return scratch.NewFile() }

func (r remote) publish(ctx context.Context, draft *os.File, key string, replace bool) error {
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return err
	}
	err := r.service.publish(ctx, draft, key, replace)
	if !replace && refusedWith(err, http.StatusPreconditionFailed, http.StatusConflict) {
		return fs.ErrExist
	}
	return err
}

func (r remote) open(ctx context.Context, o object) (Reader, error) {
	if o.stream {
		body, _, err := r.fetch(ctx, o, 0, 0)
		return wholeDownload{ReadCloser: body}, err
	}
	return &download{ctx: ctx, service: r.service, object: o, end: o.size}, nil
}
