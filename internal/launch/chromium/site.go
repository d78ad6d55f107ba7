package chromium

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"gcprof/internal/jsparse"
	"gcprof/internal/launch/instance"
	"gcprof/internal/rewrite"
)

// siteDomain ends the host name of a site. Browsers trust .localhost as they do https.
const siteDomain = ".gcprof.localhost"

// A site serves a page's files on loopback, since modules and workers do not load
// from file: URLs. Its host name has a secret in it, so only the page can read them.
type site struct {
	root, page string // folders: the project's, and the page's within it
	host       string
	sources    *instance.Sources
	server     *http.Server
}

func serveSite(config instance.Config) (*site, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("serving the page: %w", err)
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return nil, err
	}
	s := &site{root: projectOf(config.File, dir), page: filepath.Dir(config.File), sources: config.Sources}
	s.host = fmt.Sprintf("%s%s:%d", strings.ToLower(rand.Text()), siteDomain, listener.Addr().(*net.TCPAddr).Port)
	s.server = &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go s.server.Serve(listener) //nolint:errcheck // it ends when it is closed
	return s, nil
}

// projectOf returns the folder that a page may load files from: the nearest with a package.json or .git,
// or else the working directory if the page is in it, or else the page's own. It is never the user's whole home.
func projectOf(page, workingDir string) string {
	home, _ := os.UserHomeDir() // with none, there is none to keep out
	root := filepath.Dir(page)
	for dir := root; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "package.json")) || exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if dir == workingDir {
			root = dir
		}
	}
	return root
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// urlOf returns the URL of a file under the root.
func (s *site) urlOf(file string) string {
	relative, _ := filepath.Rel(s.root, file) // both are absolute
	return (&url.URL{Scheme: "http", Host: s.host, Path: "/" + filepath.ToSlash(relative)}).String()
}

// fileAt returns the file at a URL's path. A page may mean its own folder by /, as it does under a development server.
func (s *site) fileAt(urlPath string) string {
	relative := filepath.FromSlash(path.Clean("/" + urlPath))
	if file := filepath.Join(s.page, relative); !exists(filepath.Join(s.root, relative)) && exists(file) {
		return file
	}
	return filepath.Join(s.root, relative)
}

// locate turns one of the site's URLs into its file's path, and leaves any other as it is. A nil site has no URLs.
func (s *site) locate(address string) string {
	if s == nil || !strings.HasPrefix(address, "http://"+s.host) {
		return address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return s.fileAt(parsed.Path)
}

var siteURL = regexp.MustCompile(`http://\w+` + regexp.QuoteMeta(siteDomain) + `:\d+/[^\s:'")]*`)

// tidy turns the site's URLs in a message into paths.
func (s *site) tidy(text string) string { return siteURL.ReplaceAllStringFunc(text, s.locate) }

func (s *site) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	// Package managers keep files in hidden folders; the user's own hidden files are not the page's business.
	own, _, _ := strings.Cut(path.Clean("/"+request.URL.Path), "/node_modules/")
	if subtle.ConstantTimeCompare([]byte(request.Host), []byte(s.host)) != 1 || strings.Contains(own, "/.") || strings.Contains(request.URL.Path, `\`) {
		http.Error(w, "forbidden", http.StatusForbidden)
		return
	}
	file := s.fileAt(request.URL.Path)
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		if found := jsparse.ResolveImport("./"+filepath.Base(file), file); found != "" && filepath.Dir(found) == filepath.Dir(file) {
			http.Redirect(w, request, s.urlOf(found), http.StatusFound) // as TypeScript imports ./world.ts by ./world
			return
		}
		http.NotFound(w, request)
		return
	}
	if jsparse.IsTypeScript(file) {
		s.serveTypeScript(w, file)
		return
	}
	content, err := os.Open(file)
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	defer content.Close()
	if scriptURL.MatchString(file) {
		w.Header().Set("Content-Type", javaScript) // the system's table of types may say otherwise
	}
	http.ServeContent(w, request, file, info.ModTime(), content)
}

const javaScript = "text/javascript; charset=utf-8"

func (s *site) serveTypeScript(w http.ResponseWriter, file string) {
	compiled, err := rewrite.CompileTypeScript(file, false)
	if err != nil {
		compiled.Code = fmt.Sprintf("throw new SyntaxError(%q)", err.Error())
	}
	s.sources.Store(file, compiled.Code)
	w.Header().Set("Content-Type", javaScript)
	_, _ = io.WriteString(w, compiled.Code) // the page may have gone
}
