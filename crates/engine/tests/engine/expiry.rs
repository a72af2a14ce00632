//! What lasts only so long: tokens, OAuth grants and daily backups.

use std::sync::Arc;

use lorekeep_engine::{BackupOptions, Consent, Redemption, SecretHash};
use lorekeep_testkit::eventually;
use lorekeep_types::requests::{NewToken, Request};
use lorekeep_types::{Labels, Permission};
use serde_json::json;

use crate::fixture::Fixture;

/// This verifier and challenge are the example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

#[test]
fn a_token_stops_working_when_it_expires() {
    let Fixture { engine, who, clock, .. } = &Fixture::keyword_only();
    let create = |expires| {
        engine
            .tokens()
            .create(who, NewToken::parse(json!({"name": "ci", "expires": expires})).unwrap())
    };
    assert!(create("2020-01-01".to_owned()).err().unwrap().message.contains("has passed"));
    let token =
        create((engine.now() + jiff::SignedDuration::from_hours(30)).to_string()).unwrap().token;
    clock.skip_days(1);
    assert!(engine.access().authenticate(&token, Labels::default()).is_ok());
    clock.skip_days(1);
    assert!(
        engine
            .access()
            .authenticate(&token, Labels::default())
            .unwrap_err()
            .message
            .contains("expired")
    );
}

#[test]
fn codes_access_tokens_refresh_tokens_and_idle_clients_each_have_their_time() {
    let login = Some(("admin".to_owned(), SecretHash::of("password")));
    let Fixture { engine, who, clock, .. } =
        &Fixture::set_up(Arc::default(), |options| options.keys.login = login);
    let register = || {
        engine.oauth().register_client("Client".into(), vec!["http://localhost/".into()]).unwrap()
    };
    let (client, idle) = (register(), register());
    let code = || {
        let consent = Consent {
            client: client.clone(),
            redirect_uri: "http://localhost/".into(),
            challenge: CHALLENGE.into(),
            resource: "http://localhost/mcp".into(),
            scopes: vec![Permission::Read],
            projects: None,
        };
        engine.oauth().grant(who, consent).unwrap()
    };
    let redeem = |secret: String, verifier: Option<&str>| {
        let verifier = verifier.map(str::to_owned);
        let request =
            Redemption { client_id: client.id.clone(), secret, verifier, redirect_uri: None };
        engine.oauth().redeem(&request, &Labels::default()).unwrap()
    };
    let (late, first) = (code(), redeem(code(), Some(VERIFIER)).unwrap());
    assert!(engine.access().authenticate(&first.access, Labels::default()).is_ok());
    assert!(engine.access().authenticate(&first.refresh, Labels::default()).is_err());
    clock.skip_days(89);
    assert!(redeem(late, Some(VERIFIER)).is_none());
    assert!(engine.access().authenticate(&first.access, Labels::default()).is_err());
    register();
    assert_eq!(
        [&client, &idle].map(|client| engine
            .oauth()
            .registered_client(&client.id)
            .unwrap()
            .is_some()),
        [true, false]
    );
    let second = redeem(first.refresh, None).unwrap();
    clock.skip_days(91);
    assert!(
        redeem(second.refresh, None).is_none()
            && engine.oauth().grants(who).unwrap().grants.is_empty()
    );
}

#[test]
fn the_latest_daily_backups_are_kept_and_every_manual_one() {
    let folder = tempfile::tempdir().unwrap();
    let backups = Some(BackupOptions { folder: folder.path().into(), daily: 2 });
    let Fixture { engine, who, clock, .. } =
        &Fixture::set_up(Arc::default(), |options| options.backups = backups);
    let mut made = vec![engine.backups().create(who).unwrap()];
    for _ in 0..3 {
        clock.skip_days(2);
        let newest = || {
            engine
                .backups()
                .list(who)
                .unwrap()
                .backups
                .into_iter()
                .next()
                .filter(|newest| !made.contains(newest))
        };
        made.push(eventually("the daily backup is made", newest));
    }
    let kept = [3, 2, 0].map(|index| made[index].clone());
    eventually("the oldest is gone", || {
        (engine.backups().list(who).unwrap().backups == kept).then_some(())
    });
}
