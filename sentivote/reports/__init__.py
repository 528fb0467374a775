"""What people look at: metrics, the HTML report and the review sheet."""
