package snowflake

import (
	"crypto/rand"
	"io"
	"net/http"
	"strconv"
	"time"

	"copyinto/executor/scratch"
	"copyinto/grammar/diag"
)

type chunk struct {
	URL        string `json:"url"`
	Rows       int    `json:"rowCount"`
	Size       int    `json:"uncompressedSize"`
	StoredSize int    `json:"compressedSize"`
}

// spool is a temporary file that holds a result's chunks. It does not change once the result is complete.
type spool struct {
	token string
	file  *scratch.File
	size  int64
	parts []*io.SectionReader
}

func (r *result) addChunk(origin string, encoded []byte, count int) error {
	if r.spool == nil {
		file, err := scratch.NewFile()
		if err != nil {
			return err
		}
		file.Unlink()
		r.spool = &spool{token: rand.Text(), file: file}
		// Without a header of the server's, drivers send those of S3's encryption.
		r.ChunkHeaders = map[string]string{"X-Copyinto-Chunk": "plain"}
	}
	s, size := r.spool, int64(len(encoded))
	if s.size+size > keptOnDisk {
		return diag.OverLimit.New("this result", "4 GiB").WithHint("unload it with COPY INTO @stage, and GET the files")
	}
	url := origin + "/chunks/" + s.token + "/" + strconv.Itoa(len(s.parts))
	r.Chunks = append(r.Chunks, chunk{URL: url, Rows: count, Size: len(encoded), StoredSize: len(encoded)})
	s.parts = append(s.parts, io.NewSectionReader(s.file, s.size, size))
	s.size += size
	_, err := s.file.Write(encoded)
	return err
}

func (p *protocol) sendChunk(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	s := p.kept.spools[r.PathValue("token")]
	p.mu.Unlock()
	index, err := strconv.Atoi(r.PathValue("index"))
	if s == nil || err != nil || index < 0 || index >= len(s.parts) {
		http.Error(w, "there is no such chunk, or its result is no longer kept", http.StatusNotFound)
		return
	}
	sendBytes(w, r, s.parts[index], s.parts[index].Size())
}

// sendBytes gives no type that a driver would act on: Node's parses whatever is labelled as JSON.
func sendBytes(w http.ResponseWriter, r *http.Request, content io.ReaderAt, size int64) {
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(content, 0, size))
}
