//! Reads a connection string in either of libpq's forms. The driver's own reader refuses half of libpq's words.
//!
//! No error repeats any of the text, as a stray quote can put a piece of the password anywhere in it.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;

/// By libpq's keywords. Of a repeated one the last counts, and an empty one does not.
pub(super) type Parameters = BTreeMap<String, String>;

pub(super) fn parse(text: &str) -> anyhow::Result<Parameters> {
    let mut parameters = match text.split_once("://") {
        Some(("postgres" | "postgresql", rest)) => from_url(rest)?,
        _ => from_keywords(text)?,
    };
    parameters.retain(|_, value| !value.is_empty());
    Ok(parameters)
}

/// `user:password@host:port,host:port/name?keyword=value&keyword=value`
fn from_url(url: &str) -> anyhow::Result<Parameters> {
    // A password may have come with its `@`, and either `/` or `?`, unescaped.
    let limit = url.find('/').unwrap_or(url.len()).max(url.find('?').unwrap_or(url.len()));
    let is_in_the_query = |at: usize| url[..at].split_once('?').is_some_and(|(_, after)| after.contains('='));
    let at = url[..limit].rmatch_indices('@').map(|(at, _)| at).find(|at| !is_in_the_query(*at));
    let (login, rest) = at.map_or(("", url), |at| (&url[..at], &url[at + 1..]));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, name) = rest.split_once('/').unwrap_or((rest, ""));

    let (mut hosts, mut ports) = (Vec::new(), Vec::new());
    for server in servers.split(',') {
        let (host, port) = match server.strip_prefix('[') {
            Some(bracketed) => bracketed.split_once(']').context("an IPv6 address lacks its `]`")?,
            None => server.split_at(server.find(':').unwrap_or(server.len())),
        };
        hosts.push(host);
        ports.push(port.strip_prefix(':').unwrap_or(port));
    }
    let (hosts, ports) = (hosts.join(","), ports.join(","));
    let mut pairs = vec![("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", name)];
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        pairs.push(match pair {
            "ssl=true" => ("sslmode", "require"),
            _ => pair.split_once('=').context("a parameter of the URL has no `=`")?,
        });
    }
    let decode = |text| anyhow::Ok(percent_decode_str(text).decode_utf8().context("a `%` escape is not UTF-8")?.into());
    pairs.into_iter().map(|(keyword, value)| Ok((decode(keyword)?, decode(value)?))).collect()
}

/// `keyword=value keyword = 'a \' value'`
fn from_keywords(text: &str) -> anyhow::Result<Parameters> {
    let (mut parameters, mut rest) = (Parameters::new(), text.trim_start());
    while !rest.is_empty() {
        let is_a_word = |word: &str| word.trim_end().bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let Some((keyword, after)) = rest.split_once('=').filter(|(keyword, _)| is_a_word(keyword)) else {
            bail!(
                "expected a URL that starts with postgres://, or words such as `host=db password='a b'`; \
                 for a file with `:` or `=` in its name, start with ./"
            );
        };
        let after = after.trim_start();
        let (is_quoted, mut value) = (after.starts_with('\''), String::new());
        let mut characters = after[usize::from(is_quoted)..].chars();
        loop {
            match characters.next() {
                Some('\\') => value.extend(characters.next()),
                Some('\'') if is_quoted => break,
                Some(space) if space.is_whitespace() && !is_quoted => break,
                Some(character) => value.push(character),
                None => {
                    ensure!(!is_quoted, "a quote is not closed");
                    break;
                }
            }
        }
        parameters.insert(keyword.trim_end().to_owned(), value);
        rest = characters.as_str().trim_start();
    }
    Ok(parameters)
}

/// In the form that the driver reads.
pub(super) fn to_keywords(parameters: &Parameters) -> String {
    let quoted = |value: &str| value.replace('\\', r"\\").replace('\'', r"\'");
    parameters.iter().map(|(keyword, value)| format!("{keyword}='{}' ", quoted(value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_same_parameters() {
        for (url, keywords) in [
            ("postgres://ann:a%20b%27@db:6432/game", r"host=db port = 6432 user=ann password='a b\'' dbname=game"),
            ("postgresql://[::1]:1,db/?user=ann@corp&ssl=true", "host=::1,db port=1, user=ann@corp sslmode=require"),
            ("postgres://ann:p@s/s@db/game?", r"user=ann password=p@s/s host=db dbname=game options=''"),
            ("postgres://ann:a?b@db/game", r"user=ann password=a?b host=db dbname=game"),
            ("postgres://bo@db?user=ann@corp", r"user=ann@corp host=db"),
            ("postgres://%2Frun/game?host=/tmp&password=x://y", " password=x://y host=/tmp\tdbname=game "),
        ] {
            let parameters = parse(keywords).unwrap();
            assert_eq!(parse(url).unwrap(), parameters, "{url}");
            assert_eq!(parse(&to_keywords(&parameters)).unwrap(), parameters);
        }
    }
}
