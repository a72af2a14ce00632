use lorekeep_search::text::mask_credentials;

#[test]
fn known_formats_are_masked_once_and_what_is_around_them_stays() {
    // Made up, and put together here so that no scanner takes them for real ones.
    let cases = [
        ("key=sk-ant-api03-§§.", "key=[masked Anthropic key]."),
        ("鍵はsk-proj-§§です", "鍵は[masked OpenAI key]です"),
        ("(github_pat_§§)", "([masked GitHub token])"),
        ("xoxb-1234567890-§", "[masked Slack token]"),
        ("\"sk_live_§\"", "\"[masked Stripe key]\""),
        ("eyJ§.eyJ§.§", "[masked JSON web token]"),
        ("Authorization: Bearer §§", "Authorization: Bearer [masked authorization]"),
        ("Authorization: Token §§", "Authorization: Token [masked authorization]"),
        (
            "h['Authorization'] = 'Bearer §§'",
            "h['Authorization'] = 'Bearer [masked authorization]'",
        ),
        ("postgres://app:§§@db/shop", "postgres://app:[masked password]@db/shop"),
        ("postgres://app:x1y@db/shop", "postgres://app:***@db/shop"),
        ("postgres://app:$ecret99@db", "postgres://app:***@db"),
        ("postgres://app:p@ss1@db?by=a@b", "postgres://app:***@db?by=a@b"),
        (r"one\nghp_§§", r"one\n[masked GitHub token]"),
        ("Bearer%20ghp_§§", "Bearer%20[masked GitHub token]"),
        ("OLD_ghp_§§", "OLD_[masked GitHub token]"),
        ("\"SecretAccessKey\": \"§§12345678\"", "\"SecretAccessKey\": \"[masked AWS secret]\""),
        ("ya29.§§.", "[masked Google key]."),
        ("glrt-§§", "[masked GitLab token]"),
        (
            r"-----BEGIN PRIVATE KEY-----\n§§\nAb==\n-----END PRIVATE KEY-----\n",
            r"[masked private key]\n",
        ),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n§§\ncut off here",
            "[masked private key]\ncut off here",
        ),
        (
            "-----BEGIN RSA PRIVATE KEY-----\n§§\n-----END RSA PRIVATE KEY-----\nok",
            "[masked private key]\nok",
        ),
    ];
    for (written, expected) in cases {
        let mut text = written.replace('§', "a1B2c3D4e5F6g7H8");
        assert_eq!((mask_credentials(&mut text).len(), text.as_str()), (1, expected));
        assert!(mask_credentials(&mut text).is_empty() && text == expected);
        assert!(text.len() <= written.replace('§', "a1B2c3D4e5F6g7H8").len());
    }
}

#[test]
fn nothing_is_masked_for_merely_looking_secret() {
    let innocent = [
        "rotate the API key monthly",
        "commit 3eb6f2c9d1a04b7e8f5c6a2d9b0e1f4a7c8d3b52",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "task-management-for-large-distributed-teams",
        "postgres://USER:$PASSWORD@HOST/db and https://example.com:8080/a@b",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
        "tokens start with ghp_ or sk-",
        "It starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----",
        "https://host:8443?user=bob@example.com",
        "docker://node:20-alpine@sha256:3eb6f2c9d1a04b7e",
        "Authorization: Bearer your-access-token-here",
        "class sk-FadingCircleSpinnerWrapper",
        "mysql://root:${DB_PASS}@db and mysql://root:%DB_PASS%@db",
    ];
    for written in innocent {
        let mut text = written.to_owned();
        assert!(mask_credentials(&mut text).is_empty() && text == written, "{written}");
    }
}
