"""The work behind each verb: joins the stages, and knows nothing of Prefect."""
