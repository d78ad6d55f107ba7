package chromium

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"gcprof/internal/launch/instance"
	"gcprof/internal/model"
	"gcprof/internal/process"
	"gcprof/internal/sourcemaps"
)

// interceptScripts sends every script of the page and its workers through the run's rewriting, if it has any.
func (p *page) interceptScripts() error {
	if p.config.Session == nil {
		return nil
	}
	session := p.browser.session
	instance.HandleEvents(p.alive, session, fetch.RequestPaused, func(request fetch.EventRequestPaused) {
		go func() {
			if p.rewriteResponse(request) != nil {
				_ = session.Call(p.alive, fetch.ContinueRequest.Method, fetch.ContinueRequestParams{RequestID: request.RequestID}, nil) // it may have been cancelled
			}
		}()
	})
	var patterns []map[string]string
	for _, kind := range []string{"Document", "Script", "Other"} { // a worker's script is "Other"
		patterns = append(patterns, map[string]string{"resourceType": kind, "requestStage": "Response"})
	}
	return session.Call(p.alive, fetch.Enable.Method, map[string]any{"patterns": patterns}, nil)
}

var errUnchanged = errors.New("the response needs no change")

func (p *page) rewriteResponse(request fetch.EventRequestPaused) error {
	var contentType string
	headers := slices.DeleteFunc(request.ResponseHeaders, func(header *fetch.HeaderEntry) bool {
		name := strings.ToLower(header.Name)
		if name == "content-type" {
			contentType = header.Value
		}
		return name == "content-length" || name == "content-encoding"
	})
	isHTML := strings.Contains(contentType, "html")
	if request.ResponseStatusCode != 200 || !isHTML && !strings.Contains(contentType, "script") {
		return errUnchanged
	}
	var body struct {
		Body   string `json:"body"`
		Base64 bool   `json:"base64Encoded"`
	}
	if err := p.browser.session.Call(p.alive, fetch.GetResponseBody.Method, fetch.GetResponseBodyParams{RequestID: request.RequestID}, &body); err != nil {
		return err
	}
	source, err := decodeBody(body.Body, body.Base64)
	if err != nil {
		return err
	}
	location := p.site.locate(request.Request.URL)
	rewrite := func(script string) string { return p.config.Session.Rewrite(location, script, p.load) }
	var code string
	if isHTML {
		code = rewriteInline(string(source), rewrite)
	} else {
		code = rewrite(string(source))
	}
	if code == string(source) {
		return errUnchanged
	}
	return p.browser.session.Call(p.alive, fetch.FulfillRequest.Method, map[string]any{
		"requestId": request.RequestID, "responseCode": 200, "responseHeaders": headers, "body": []byte(code),
	}, nil)
}

func decodeBody(text string, isBase64 bool) ([]byte, error) {
	if isBase64 {
		return base64.StdEncoding.DecodeString(text)
	}
	return []byte(text), nil
}

// load reads a script or a source map. The browser fetches a URL, with the page's own cookies and limits, as DevTools has it do.
func (p *page) load(location string) ([]byte, error) {
	content, err := p.config.Sources.Load(location)
	if err == nil || !IsURL(location) {
		return content, err
	}
	ctx, cancel := context.WithTimeout(p.alive, process.GracePeriod)
	defer cancel()
	reply, err := cdp.Call(ctx, p.main, network.LoadNetworkResource, network.LoadNetworkResourceParams{
		FrameID: p.frame, URL: location, Options: &network.LoadNetworkResourceOptions{IncludeCredentials: true},
	})
	switch {
	case err != nil:
		return nil, err
	case !reply.Resource.Success:
		return nil, fmt.Errorf("cannot load %s", location)
	}
	if content, err = readStream(ctx, p.main, reply.Resource.Stream); err == nil {
		p.config.Sources.Store(location, string(content))
	}
	return content, err
}

// keepRemoteSources fetches the scripts and maps that a recording needs while there is still a browser to do it.
func (p *page) keepRemoteSources(recording *model.Recording) {
	maps := sourcemaps.New(p.load)
	for file := range instance.ListFiles(recording) {
		if IsURL(file) {
			maps.Map(file)
		}
	}
}
