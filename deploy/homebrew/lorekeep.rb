# scripts/formula fills in the addresses and the checksums of a release.
class Lorekeep < Formula
  desc "Self-hosted long-term memory for AI agents"
  homepage "@REPOSITORY@"
  version "@VERSION@"
  license "Apache-2.0"

  on_macos do
    on_arm do
      url "@REPOSITORY@/releases/download/v#{version}/lorekeep-#{version}-aarch64-apple-darwin.tar.gz"
      sha256 "@aarch64-apple-darwin@"
    end
    on_intel do
      url "@REPOSITORY@/releases/download/v#{version}/lorekeep-#{version}-x86_64-apple-darwin.tar.gz"
      sha256 "@x86_64-apple-darwin@"
    end
  end

  on_linux do
    on_arm do
      url "@REPOSITORY@/releases/download/v#{version}/lorekeep-#{version}-aarch64-unknown-linux-gnu.tar.gz"
      sha256 "@aarch64-unknown-linux-gnu@"
    end
    on_intel do
      url "@REPOSITORY@/releases/download/v#{version}/lorekeep-#{version}-x86_64-unknown-linux-gnu.tar.gz"
      sha256 "@x86_64-unknown-linux-gnu@"
    end
  end

  def install
    bin.install "lorekeep"
    man1.install Dir["man/*.1"]
    bash_completion.install "completions/lorekeep.bash" => "lorekeep"
    zsh_completion.install "completions/_lorekeep"
    fish_completion.install "completions/lorekeep.fish"
    doc.install Dir["docs/*"]
  end

  service do
    run [opt_bin/"lorekeep", "serve"]
    keep_alive successful_exit: false
    error_log_path var/"log/lorekeep.log"
  end

  test do
    ENV["LOREKEEP_DATA_DIR"] = testpath/"data"
    ENV["LOREKEEP_EMBEDDER"] = "none"
    system bin/"lorekeep", "remember", "Tea is at four"
    assert_match "four", shell_output("#{bin}/lorekeep recall tea")
  ensure
    system bin/"lorekeep", "stop"
  end
end
