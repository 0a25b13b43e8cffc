from stream_sentiment.cli.main import main

main()
